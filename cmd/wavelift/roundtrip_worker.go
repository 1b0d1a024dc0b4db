package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wavelift/wavelift/validate/roundtrip"
)

// Round trips run in a child process, so that a driver that crashes or never
// ends costs one shader its verdict, and not all that come after it.

const (
	// workerVariable holds the number of the child's first case.
	workerVariable = "WAVELIFT_ROUNDTRIP_FROM"
	// reportPrefix tells the child's reports from what Vulkan's layers print.
	reportPrefix = "wavelift report "
	// checkpointPrefix marks a report that holds if the child dies before its next line.
	checkpointPrefix = "wavelift checkpoint "
)

// work is the child's part. It ends after a failure, which may have left work running.
func (f *roundtripFlags) work(c *cobra.Command, tester *roundtrip.Tester, cases []*roundtrip.Case) error {
	for _, rc := range cases {
		report, err := tester.Run(c.Context(), rc)
		if err != nil {
			return err
		}
		if err := f.writePictures(c, rc.Name, report.Pictures); err != nil {
			return err
		}
		if send(c, reportPrefix, report); report.Verdict == roundtrip.Failed {
			break
		}
	}
	return nil
}

func send(c *cobra.Command, prefix string, report roundtrip.Report) {
	report.Pictures = nil
	line, err := json.Marshal(report)
	cobra.CheckErr(err)
	fmt.Fprintf(c.OutOrStdout(), "\n%s%s\n", prefix, line)
}

func receive(line, prefix string, report *roundtrip.Report) bool {
	text, ok := strings.CutPrefix(line, prefix)
	return ok && json.Unmarshal([]byte(text), report) == nil
}

// supervise runs a child from a case on, and passes on at least one report.
func supervise(c *cobra.Command, first, end int, each func(roundtrip.Report)) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var log bytes.Buffer
	child := exec.CommandContext(c.Context(), self, os.Args[1:]...)
	child.Env, child.Stderr = append(os.Environ(), workerVariable+"="+strconv.Itoa(first)), &log
	out, err := child.StdoutPipe()
	if err != nil {
		return err
	}
	if err := child.Start(); err != nil {
		return err
	}
	between := roundtrip.Report{Verdict: roundtrip.Failed, Reason: "the process died before it ran either side"}
	next, ifDead := first, between
	for lines := bufio.NewReader(out); err == nil; {
		var line string
		var report roundtrip.Report
		line, err = lines.ReadString('\n')
		switch {
		case next < end && receive(line, reportPrefix, &report):
			each(report)
			next, ifDead = next+1, between
		case receive(line, checkpointPrefix, &ifDead), line == "\n":
		default:
			fmt.Fprint(c.OutOrStdout(), line)
		}
	}
	err = child.Wait()
	if _, complaint, own := strings.Cut(log.String(), "wavelift: "); own && child.ProcessState.Exited() {
		return withStatus(status(child.ProcessState.ExitCode()), fmt.Errorf("%s", strings.TrimSpace(complaint)))
	}
	if next == end || err == nil && next > first {
		fmt.Fprint(c.ErrOrStderr(), log.String())
		return nil
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(log.String()), "\n")
	ifDead.Reason = strings.TrimSpace(fmt.Sprintf("%s (%v) %s", ifDead.Reason, err, firstLine))
	each(ifDead)
	return nil
}
