//go:build e2e

package bench

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"

	"kuduoperator.io/kudu-operator/test/harness"
)

var (
	rounds = flag.Int("rounds", 3, "how often each contender runs")
	out    = flag.String("out", harness.RepoPath("bin/bench"), "the folder for results.md and performance.svg")
)

func TestMain(m *testing.M) {
	flag.Parse()
	if *rounds < 1 {
		log.Fatal("-rounds must be at least 1")
	}
	code := m.Run()
	if len(reported) == 0 {
		log.Fatal("nothing was measured")
	}
	tables := markdown(reported)
	fmt.Print("\n", tables)
	if err := errors.Join(
		os.MkdirAll(*out, 0o755),
		os.WriteFile(filepath.Join(*out, "results.md"), []byte("![Ratios and their targets](performance.svg)\n\n"+tables), 0o644),
		os.WriteFile(filepath.Join(*out, "performance.svg"), []byte(plot(reported)), 0o644),
	); err != nil {
		log.Fatal(err)
	}
	os.Exit(code)
}
