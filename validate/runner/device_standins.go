package runner

import (
	"bytes"
	"fmt"

	"github.com/wavelift/wavelift/isa"
	"github.com/wavelift/wavelift/isa/program"
	"github.com/wavelift/wavelift/validate/internal/hostcall"
	"github.com/wavelift/wavelift/validate/internal/standin"
	"github.com/wavelift/wavelift/validate/internal/vulkan"
)

// standIns is what a device has made for the routines of package standin.
type standIns struct {
	// counts is in the device's memory, for its atomics. Each batch that can change it ends by copying it into its place in snapshots.
	counts, snapshots, records *Memory
	// ownHeap is the memory of the stand-in for malloc.
	ownHeap *Memory
	log     hostcall.Log
	table   standin.Table
	// readAt is the last batch after which the log is read, and failures the calls of malloc that are known to have failed.
	readAt   vulkan.Tick
	failures uint32
	// images has the code that has stand-ins, by its memory.
	images map[*Memory]*Code
}

// snapshotSlots is more than the batches that can be on their way.
const snapshotSlots = 4 * maxBatches

// maxVGPRs is the most that a kernel may use if there is to be room for the stand-ins' own.
const maxVGPRs = 256 - standin.Temporaries - 2

// canTakeStandIns reports whether a kernel may call a routine that has one, and has room for it.
func canTakeStandIns(p *program.Program) bool {
	return p != nil && p.Kernel != nil && needsOf(p.Kernel, nil).hostcall && p.Context.VGPRs <= maxVGPRs && p.Context.SharedVGPRs == 0
}

// makePatch gives the code with its stand-ins, or nil, and the wave size that they are for.
func (c *Code) makePatch() (*standin.Patch, isa.Wave) {
	var first *program.Context
	var vgprs uint32
	for _, e := range c.module.Kernels {
		if canTakeStandIns(e.Program) {
			if vgprs = max(vgprs, e.Program.Context.VGPRs); first == nil {
				first = &e.Program.Context
			}
		}
	}
	if first == nil {
		return nil, 0
	}
	return standin.New(c.module, first.Arch, first.Wave, isa.Reg(vgprs)), first.Wave
}

// takeStandIns makes a kernel call the stand-ins, if it can.
func (k *Kernel) takeStandIns() {
	if !canTakeStandIns(k.Program) {
		return
	}
	patch, wave := k.code.patch()
	if patch == nil || wave != k.Context.Wave {
		return
	}
	patched := *k.Program
	patched.Image, patched.Independent = patch.Image, patch.Independent
	k.Program, k.patch = &patched, patch
	k.hostcall, k.malloc = !patch.Hostcall, k.malloc && !patch.Hostcall && !patch.Malloc
}

// provideStandIns makes what a kernel's stand-ins use, and tells them where it is.
func (d *Device) provideStandIns(k *Kernel) (err error) {
	if _, err := d.zeroed(&d.counts, standin.StateBytes); err != nil {
		return err
	}
	if d.snapshots == nil {
		if d.snapshots, err = d.allocate(request{kind: stagingMemory, size: standin.CountBytes * snapshotSlots}); err != nil {
			return err
		}
	}
	if d.records == nil {
		if d.records, err = d.allocate(request{kind: stagingMemory, size: hostcall.LogBytes}); err != nil {
			return err
		}
		d.table.State, d.table.Log, d.images = d.counts.Address, d.records.Address, map[*Memory]*Code{}
		d.log = hostcall.Log{Host: d.answers, Memory: d.records.Host, Text: d.constantText}
	}
	if k.patch.Malloc && d.ownHeap == nil {
		size := min(d.claimHeap(), standin.MaxHeapSize)
		if d.ownHeap, err = d.allocate(request{size: standin.HeapBytes(size)}); err != nil {
			return fmt.Errorf("the heap for malloc: %w", err)
		}
		d.timeline.Fill(d.ownHeap.block.buffer, d.ownHeap.offset, standin.BookBytes, 0)
		d.table.Heap, d.table.HeapSize = d.ownHeap.Address, size
	}
	c, table := k.code, d.table
	if table.Image = c.image.Address; c.table != table {
		c.table, d.images[c.image] = table, c
		for _, offset := range k.patch.Tables {
			d.timeline.Update(c.image.block.buffer, c.image.offset+uint64(offset), table.Bytes())
		}
	}
	return nil
}

// readLogLater sees to it that the log is read when all that has been recorded is done.
func (d *Device) readLogLater() {
	end := d.timeline.End()
	slot := standin.CountBytes * uint64(end%snapshotSlots)
	d.timeline.Copy(d.snapshots.block.buffer, d.counts.block.buffer, []vulkan.Region{vulkan.NewRegion(d.snapshots.offset+slot, d.counts.offset, standin.CountBytes)})
	if d.readAt == end {
		return
	}
	d.readAt = end
	d.later(func() {
		counts := d.snapshots.Host[slot:]
		if d.log.Read(le.Uint32(counts)); le.Uint32(counts[4:]) != d.failures {
			d.failures = le.Uint32(counts[4:])
			d.warnOfFullHeap(d.table.HeapSize)
		}
	})
}

// constantText reads a string from the code object that holds it.
func (d *Device) constantText(address uint64) string {
	m, offset := d.find(address)
	if d.images[m] == nil {
		return "?"
	}
	text, _, _ := bytes.Cut(d.images[m].module.Image[offset:], []byte{0})
	return string(text)
}
