package local

import "strings"

// OddTableNames are names that Kudu accepts, and that a careless reader of its answers or its tool's output would trip over.
var OddTableNames = []string{
	"заказы.2030", "注文 🦌", "طلبات", `a, "b" 'c' $(id) \ *`, "--flag", " ", "two\nlines num_replicas:9\n", `"addr":"x"`, strings.Repeat("表", 85),
}
