package vk_test

// The bindings against Khronos's headers, as a C compiler reads them.

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/testenv"
	"github.com/weft/weft/vulkan/internal/vk"
)

const includes = "#define VK_ENABLE_BETA_EXTENSIONS\n#include <stddef.h>\n#include <vulkan/vulkan.h>\n"

// compileC runs the compiler on a text that follows the includes.
func compileC(t *testing.T, text string, flags ...string) (string, error) {
	t.Helper()
	cmd := exec.Command(testenv.Tool(t, "gcc"), append(flags, "-x", "c", "-")...)
	cmd.Stdin = strings.NewReader(includes + text)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// header has the headers' names, by their prefix and key.
type header struct {
	text    string
	names   map[string]string
	members map[string][]string // of each struct
}

// key is what a name in Go and the one in C have in common.
func key(name string) string {
	name = strings.TrimSuffix(strings.TrimSuffix(name, "EXT"), "KHR")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "_"), "_BIT")
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

func readHeader(t *testing.T) *header {
	t.Helper()
	if strconv.IntSize != 64 {
		t.Skip("only 64-bit machines load Vulkan")
	}
	text, err := compileC(t, "", "-E", "-dD", "-P")
	if err != nil {
		testenv.Missing(t, "gcc does not find vulkan/vulkan.h: install Vulkan's headers")
	}
	h := &header{text, map[string]string{}, map[string][]string{}}
	for _, name := range regexp.MustCompile(`\b(VK_|Vk)\w+`).FindAllString(text, -1) {
		if k := name[:2] + key(name[2:]); h.names[k] == "" {
			h.names[k] = name
		}
	}
	member := regexp.MustCompile(`(\w+)(\[.*\])?;`)
	for _, match := range regexp.MustCompile(`typedef struct (\w+) \{([^}]*)\}`).FindAllStringSubmatch(text, -1) {
		for _, m := range member.FindAllStringSubmatch(match[2], -1) {
			h.members[match[1]] = append(h.members[match[1]], m[1])
		}
	}
	return h
}

func (h *header) member(of, field string) string {
	for _, name := range h.members[of] {
		if strings.EqualFold(name, field) || strings.EqualFold(name, "p"+field) || strings.EqualFold(name, "pp"+field) || strings.EqualFold(name, "pfn"+field) {
			return name
		}
	}
	return "no_member_" + field
}

func parse(t *testing.T, pattern string) (*token.FileSet, []*ast.File) {
	t.Helper()
	fset := token.NewFileSet()
	paths, _ := filepath.Glob(pattern)
	var files []*ast.File
	for _, path := range paths {
		if !strings.HasSuffix(path, "_test.go") {
			file, err := parser.ParseFile(fset, path, nil, 0)
			if err != nil {
				t.Fatal(err)
			}
			files = append(files, file)
		}
	}
	return fset, files
}

type onlyUnsafe struct{}

func (onlyUnsafe) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	return nil, os.ErrNotExist
}

func TestStructsAndConstants(t *testing.T) {
	h := readHeader(t)
	fset, files := parse(t, "*.go")
	sizes := types.SizesFor("gc", "amd64")
	// Only function bodies and types of no interest need the other imports.
	config := types.Config{Importer: onlyUnsafe{}, IgnoreFuncBodies: true, Sizes: sizes, Error: func(error) {}}
	pkg, _ := config.Check("vk", fset, files, nil)
	var c strings.Builder
	count := 0
	assert := func(format string, args ...any) {
		fmt.Fprintf(&c, "_Static_assert(%[1]s, %[1]q);\n", fmt.Sprintf(format, args...))
		count++
	}
	for _, name := range pkg.Scope().Names() {
		object := pkg.Scope().Lookup(name)
		if k, isConst := object.(*types.Const); isConst && k.Exported() && name != "MaxVersion" {
			value, _ := constant.Int64Val(k.Val())
			assert("(long long)(%s) == %d", h.names["VK"+key(name)], value)
		}
		s, isStruct := object.Type().Underlying().(*types.Struct)
		if !isStruct || !strings.HasPrefix(filepath.Base(fset.File(object.Pos()).Name()), "structs") {
			continue
		}
		inC := h.names["Vk"+key(name)]
		assert("sizeof(%s) == %d", inC, sizes.Sizeof(s))
		fields := slices.Collect(s.Fields())
		for i, offset := range sizes.Offsetsof(fields) {
			if field := fields[i]; field.Name() != "_" {
				assert("offsetof(%s, %s) == %d", inC, h.member(inC, field.Name()), offset)
				assert("sizeof(((%s *)0)->%s) == %d", inC, h.member(inC, field.Name()), sizes.Sizeof(field.Type()))
			}
		}
	}
	if out, err := compileC(t, c.String(), "-fsyntax-only"); err != nil || count < 500 {
		t.Errorf("of %d assertions: %v\n%s", count, err, out)
	}
}

func TestFeatureGroups(t *testing.T) {
	h := readHeader(t)
	for _, g := range vk.FeatureGroups {
		if g.Extension != "" && !strings.Contains(h.text, strconv.Quote(g.Extension)) {
			if g.Since != 0 {
				t.Errorf("there is no %s", g.Extension)
			}
			t.Logf("%s is newer than the headers, which leaves it to the validation layer", g.Extension)
			continue
		}
		if g.Type == 0 {
			continue
		}
		match := regexp.MustCompile(fmt.Sprintf(`VK_STRUCTURE_TYPE_(\w+) = %d,`, g.Type)).FindStringSubmatch(h.text)
		if match == nil {
			t.Fatalf("%s: there is no structure type %d", g.Extension, g.Type)
		}
		members := h.members[h.names["Vk"+key(match[1])]][2:]
		if g.Extension == "" {
			members = h.members["VkPhysicalDeviceFeatures"]
		}
		for i, name := range strings.Fields(g.Members) {
			if i >= len(members) || name != "-" && name != members[i] {
				t.Errorf("member %d of %s is not %s: it has %v", i, match[1], name, members)
			}
		}
	}
}

// TestCommands counts the arguments of each call, and looks at which are pointers and whether the result is taken.
func TestCommands(t *testing.T) {
	h := readHeader(t)
	prototypes := map[string][]string{}
	for _, match := range regexp.MustCompile(`typedef (\w+) \( ?\*PFN_(vk\w+)\)\(([^)]*)\)`).FindAllStringSubmatch(h.text, -1) {
		prototypes[match[2]] = append([]string{match[1]}, strings.Split(match[3], ",")...)
	}
	_, files := parse(t, "*.go")
	calls := 0
	check := func(node ast.Node) bool {
		if literal, found := node.(*ast.BasicLit); found && strings.HasPrefix(literal.Value, `"vk`) {
			if name := strings.Trim(literal.Value, `"`); prototypes[name] == nil && name != "vkGetInstanceProcAddr" {
				t.Errorf("there is no %s", name)
			}
		}
		call, found := node.(*ast.CallExpr)
		if !found || len(call.Args) == 0 {
			return true
		}
		method, name := filepath.Ext(types.ExprString(call.Fun)), strings.Trim(types.ExprString(call.Args[0]), `"`)
		want := prototypes[name]
		if want == nil || method != ".do" && method != ".try" && method != ".result" {
			return true
		}
		if calls++; len(call.Args) != len(want) || (want[0] == "VkResult") == (method == ".do") {
			t.Errorf("%s does not fit %v", types.ExprString(call), want)
			return true
		}
		for i, arg := range call.Args[1:] {
			text, isPointer := types.ExprString(arg), strings.Contains(want[i+1], "*")
			if isPointer && strings.HasPrefix(text, "word(") || !isPointer && strings.HasPrefix(text, "pointer(") {
				t.Errorf("%s is given %s for %s", name, text, want[i+1])
			}
		}
		return true
	}
	for _, file := range files {
		ast.Inspect(file, check)
	}
	if calls < 40 {
		t.Errorf("only %d calls were found", calls)
	}
}
