package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/wavelift/wavelift/spirv"
	"github.com/wavelift/wavelift/translate/reflection"
	"github.com/wavelift/wavelift/validate/internal/hostcall"
)

// FaultError is something that went wrong in a kernel. The other waves ran on, and the device is still of use.
type FaultError struct {
	Kernel string
	// Trap is the instruction that ended a wave, or nil for a wild access.
	Trap *reflection.Site
	// Assertion is the message of the assertion that led to the trap, if one did.
	Assertion string
	// Address is where a wild access went, and Write says that it was a store or an atomic.
	Address uint64
	Write   bool
	// beside says which allocation the address is near, if any.
	beside string
}

func (f *FaultError) Error() string { return f.Kernel + ": " + f.Cause() }

// Cause says what happened, without the kernel's name.
func (f *FaultError) Cause() string {
	switch {
	case f.Assertion != "":
		return "an assertion failed: " + f.Assertion
	case f.Trap != nil:
		return fmt.Sprintf("a wave ended in a trap at offset %#x: %s", f.Trap.Offset, f.Trap.Text)
	case f.Write:
		return fmt.Sprintf("a write to %#x, which is in no allocation%s", f.Address, f.beside)
	}
	return fmt.Sprintf("a read of %#x, which is in no allocation%s", f.Address, f.beside)
}

// Faults returns each [*FaultError] of the kernels that the device has passed, joined, and forgets them.
// Launches of a kernel that are passed together have one fault of each kind between them.
func (d *Device) Faults() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	err := errors.Join(d.faults...)
	d.faults = nil
	return err
}

const (
	maxFaults = 16
	wildMarks = reflection.MarkMissed | reflection.MarkDropped | reflection.MarkAddress
	// A variant's reports are the trap word, and then at a distance that any device can bind, the page marks.
	marksOffset = 256
)

func (v *variant) prepareReports() (err error) {
	d, empty := v.kernel.code.d, make([]byte, marksOffset)
	switch {
	case d.config.Checked:
		empty = slices.Concat(empty, spirv.Bytes(newMarks(1)))
	case d.config.Options.MarkPages != 0:
		empty = slices.Concat(empty, spirv.Bytes(newMarks(markSlots)))
	case len(v.Reflection.Traps) == 0:
		return nil
	}
	if v.reports, err = d.obtain(request{kind: stagingMemory, size: uint64(len(empty))}); err != nil {
		return err
	}
	copy(v.reports.Host, empty)
	v.check = v.readReports
	return nil
}

// readReports turns what the module wrote down into faults. A later launch may be adding to it meanwhile.
func (v *variant) readReports() {
	d, reports := v.kernel.code.d, v.reports.Host
	add := func(f *FaultError) {
		if f.Kernel = v.kernel.Name; len(d.faults) < maxFaults {
			d.faults = append(d.faults, f)
		}
	}
	if last := reports[len(reports)-8:]; d.config.Checked {
		if address, marks := reflection.WildAddress([2]uint32{le.Uint32(last), le.Uint32(last[4:])}); marks != 0 {
			clear(last)
			add(&FaultError{Address: address, Write: marks&reflection.MarkDropped != 0, beside: d.describeNear(address)})
		}
	}
	if site := v.Reflection.Trap(le.Uint32(reports)); site != nil {
		le.PutUint32(reports, 0)
		d.answering.Lock()
		defer d.answering.Unlock()
		if patch := v.kernel.patch; patch != nil && d.assertion == hostcall.NoText {
			d.assertion = cmp.Or(patch.Assertion, d.assertion)
		}
		add(&FaultError{Trap: site, Assertion: d.assertion})
		d.assertion = ""
	}
}

// takeMarks reads and clears the page marks, while the variant is not running.
func (v *variant) takeMarks() ([]reflection.MarkedPage, reflection.Marks) {
	if v.reports == nil || v.reports.Size == marksOffset {
		return nil, 0
	}
	marks := v.reports.Host[marksOffset:]
	words := make([]uint32, len(marks)/4-2)
	for i := range words {
		words[i] = le.Uint32(marks[4*i:])
	}
	clear(marks[4:])
	return reflection.MarkedPages(words)
}

func (d *Device) describeNear(address uint64) string {
	i := d.after(address)
	if i > 0 {
		if m := d.index[i-1]; address-(m.start+m.Size) < guestGap/2 {
			return fmt.Sprintf(", %d bytes past the end of the %d at %#x", address-(m.start+m.Size), m.Size, m.start)
		}
	}
	if i < len(d.index) {
		if m := d.index[i]; m.start-address < guestGap/2 {
			return fmt.Sprintf(", %d bytes before the %d at %#x", m.start-address, m.Size, m.start)
		}
	}
	return ""
}
