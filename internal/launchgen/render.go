package launchgen

// The text of the output.

import (
	"bytes"
	"cmp"
	"fmt"
	"go/format"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"text/template"
	"unicode"

	"github.com/weft/weft/internal/gofront"
	"github.com/weft/weft/internal/gokernel"
	"github.com/weft/weft/internal/stored"
)

const fileTemplate = `
{{with .BuildLine}}{{.}}

{{end}}package {{.Package}}

import (
{{.Imports}})

// If one of these does not compile, a kernel or a type has changed: run weft gen again.
var (
{{range .Kernels}}_ {{.Signature}} = {{.Func}}
{{end}}
{{range .Pins}}_ = {{.}}
{{end}})
{{range .Kernels}}
// {{.Type}} runs [{{.Func}}] as compiled code. Many goroutines may use one at once.
// Start from [{{.Var}}]: the zero value does not work.
type {{.Type}} struct{ kernel *{{$.Launcher}}.Kernel }

// Run runs {{.N}} invocations of [{{.Func}}], and waits for them.
func ({{.Self}} {{.Type}}) Run({{.Ctx}} {{$.Context}}.Context, {{.N}} int{{.Params}}) error {
	return {{.Self}}.Run3D({{.Ctx}}, {{.N}}, 1, 1{{.Args}})
}

// Run2D runs {{.X}} by {{.Y}} invocations of [{{.Func}}], and waits for them.
func ({{.Self}} {{.Type}}) Run2D({{.Ctx}} {{$.Context}}.Context, {{.X}}, {{.Y}} int{{.Params}}) error {
	return {{.Self}}.Run3D({{.Ctx}}, {{.X}}, {{.Y}}, 1{{.Args}})
}

// Run3D runs {{.X}} by {{.Y}} by {{.Z}} invocations of [{{.Func}}], and waits for them.
func ({{.Self}} {{.Type}}) Run3D({{.Ctx}} {{$.Context}}.Context, {{.X}}, {{.Y}}, {{.Z}} int{{.Params}}) error {
	{{.Call}} := {{.Self}}.kernel.Begin()
	{{range .Steps}}{{.}}
	{{end}}if {{.Call}}.Compiled() {
		return {{.Call}}.Run({{.Ctx}}, {{.X}}, {{.Y}}, {{.Z}})
	}
	return {{.Self}}.runGo({{.Ctx}}, {{.Call}}, {{.X}}, {{.Y}}, {{.Z}}{{.Args}})
}

// runGo is apart from Run3D so that its closure costs a compiled launch no allocation.
func ({{.Type}}) runGo({{.Ctx}} {{$.Context}}.Context, {{.Call}} *{{$.Launcher}}.Call, {{.X}}, {{.Y}}, {{.Z}} int{{.Params}}) error {
	{{range .GoSteps}}{{.}}
	{{end}}return {{.Call}}.RunGo({{.Ctx}}, {{.X}}, {{.Y}}, {{.Z}}, func({{.Thread}} {{$.Lane}}.Thread) { {{.Func}}({{.Thread}}{{.GoArgs}}) }{{.SharedArgs}})
}

// With returns a launcher that has other options, and uses at most so many
// threads, or all for 0. It compiles the kernel anew, so keep it for many launches.
func (l {{.Type}}) With(options {{$.Weft}}.Options, threads int) {{.Type}} {
	return {{.Type}}{l.kernel.With(options, threads)}
}

// Compile does the work that the first launch would otherwise do.
func (l {{.Type}}) Compile() error { return l.kernel.Compile() }

// Fallback says why launches cannot run machine code here. It is nil if they can, or if Compile fails.
func (l {{.Type}}) Fallback() error { return l.kernel.Fallback() }

// {{.Var}} launches [{{.Func}}] on every core, with exact math.
var {{.Var}} = {{.Type}}{ {{$.Launcher}}.New(` + "`\n{{.Stored}}`" + `) }
{{end}}`

type fileView struct {
	BuildLine, Package, Imports   string
	Context, Weft, Lane, Launcher string // the names of imports
	Kernels                       []*kernelView
	Pins                          []string
}

type kernelView struct {
	Func, Var, Type, Signature, Stored string

	Self, Ctx, N, X, Y, Z, Call, Thread string // the launcher's own variables

	Params, Args, GoArgs, SharedArgs string // each item follows a comma
	Steps, GoSteps                   []string
}

// generate returns the whole text of the output.
func (p *goPackage) generate() ([]byte, error) {
	program, digest, err := p.compile()
	if err != nil {
		return nil, err
	}
	view, err := p.view(program)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(fileTemplate)).Execute(&text, view); err != nil {
		return nil, err
	}
	body, err := format.Source(text.Bytes())
	if err != nil {
		return nil, fmt.Errorf("this is a bug in weft, please report it: the launchers are not Go: %w", err)
	}
	return withHeader(digest, append([]byte("\n"), body...)), nil
}

func (p *goPackage) view(program *gofront.Program) (*fileView, error) {
	s := &speller{home: program.Funcs[0].Pkg(), taken: scope{}, imports: map[string]string{}}
	declared, err := p.declaredNames(s.home.Name())
	if err != nil {
		return nil, err
	}
	for name := range declared {
		s.taken[name] = true
	}
	view := &fileView{
		BuildLine: p.constraint, Package: s.home.Name(), Context: s.use("context", "context"),
		Weft: s.use(weftPath, "weft"), Lane: s.use(lanePath, "lane"), Launcher: s.use(launcherPath, "launcher"),
	}
	pins := pins{speller: s, seen: scope{}}
	for i, fn := range program.Funcs {
		k := &kernelView{Func: fn.Name(), Var: fn.Name() + "Kernel", Type: fn.Name() + "Launcher"}
		if err := k.checkNames(declared); err != nil {
			return nil, err
		}
		if k.Stored, err = stored.Encode(program.Module, i); err != nil {
			return nil, gofront.Errors{{Pos: program.Fset.Position(fn.Pos()), Cause: fmt.Sprintf("%s cannot be stored: %v", k.Func, err)}}
		}
		k.describe(s, view, fn.Signature(), program.Module.Kernels[i].Params)
		for param := range fn.Signature().Params().Variables() {
			pins.add(param.Type())
		}
		view.Kernels = append(view.Kernels, k)
	}
	view.Pins, view.Imports = pins.Lines, s.importLines()
	return view, nil
}

func (k *kernelView) checkNames(declared map[string]token.Position) error {
	for _, name := range [...]string{k.Var, k.Type} {
		if at, taken := declared[name]; taken {
			return gofront.Errors{{Pos: at, Cause: fmt.Sprintf("the launcher of %s needs the name %s: rename one of the two", k.Func, name)}}
		}
	}
	return nil
}

// describe fills in the parameters. They keep the user's names where those hide
// nothing that a launcher's body mentions, and the launcher's own names give way.
func (k *kernelView) describe(s *speller, file *fileView, signature *types.Signature, declared []gokernel.Param) {
	// An array of slices is one parameter in Go.
	params := slices.DeleteFunc(slices.Clone(declared), gokernel.Param.IsLaterElement)
	local := scope{"_": true, k.Func: true, file.Lane: true, file.Launcher: true}
	spelled, made := make([]string, len(params)), make([]string, len(params))
	for i, p := range params {
		t := signature.Params().At(i + 1).Type()
		if p.Role == gokernel.Slice {
			local[s.use("slices", "slices")] = true
		}
		if spelled[i] = s.spell(t); p.Role == gokernel.Shared {
			made[i] = s.spell(t.Underlying().(*types.Pointer).Elem())
			for name := range strings.FieldsFuncSeq(made[i], func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
				local[name] = true
			}
		}
	}
	names := make([]string, len(params))
	for i := range params {
		name := signature.Params().At(i + 1).Name()
		if name == "_" {
			name = ""
		}
		names[i] = local.take(cmp.Or(name, fmt.Sprint("arg", i+1)))
	}
	k.Self, k.Ctx, k.Call, k.Thread = local.take("l"), local.take("ctx"), local.take("call"), local.take("t")
	k.N, k.X, k.Y, k.Z = local.take("size"), local.take("sizeX"), local.take("sizeY"), local.take("sizeZ")
	for i, p := range params {
		k.addParam(file, p.Role, names[i], spelled[i], made[i])
		// A slice parameter ends at its length. The Go function could reslice it up to its capacity.
		switch clip := s.imports["slices"] + ".Clip"; {
		case !p.IsElement() && p.Role == gokernel.Slice:
			k.GoSteps = append(k.GoSteps, fmt.Sprintf("%s = %s(%[1]s)", names[i], clip))
		case !p.IsElement():
		case p.Role.IsImage():
			each := local.take("each")
			k.Steps[len(k.Steps)-1] = fmt.Sprintf("for _, %s := range %s {\n%s\n}", each, names[i], imageStep(file, p.Role, k.Call, each))
		default:
			k.Steps[len(k.Steps)-1] = fmt.Sprintf("%s.Slices(%s, %s[:])", file.Launcher, k.Call, names[i])
			k.GoSteps = append(k.GoSteps, fmt.Sprintf("for %s := range %s {\n%[2]s[%[1]s] = %[3]s(%[2]s[%[1]s])\n}", local.take("i"), names[i], clip))
		}
	}
	k.Signature = "func(" + strings.Join(append([]string{file.Lane + ".Thread"}, spelled...), ", ") + ")"
}

func (k *kernelView) addParam(file *fileView, role gokernel.Role, name, spelled, made string) {
	k.GoArgs += ", " + name
	step := fmt.Sprintf("%s.State(%s)", k.Call, name)
	switch role {
	case gokernel.Shared:
		k.GoSteps, k.SharedArgs = append(k.GoSteps, fmt.Sprintf("%s := &%s{}", name, made)), k.SharedArgs+", "+name
		return
	case gokernel.Uniform:
		step = fmt.Sprintf("%s.Uniform(%s, %s)", file.Launcher, k.Call, name)
	case gokernel.Image, gokernel.Texture:
		step = imageStep(file, role, k.Call, name)
	case gokernel.Slice:
		step = fmt.Sprintf("%s.Slice(%s, %s)", file.Launcher, k.Call, name)
	}
	k.Params, k.Args, k.Steps = k.Params+", "+name+" "+spelled, k.Args+", "+name, append(k.Steps, step)
}

func imageStep(file *fileView, role gokernel.Role, call, name string) string {
	if role == gokernel.Texture {
		return fmt.Sprintf("%s.Texture(%s, %s)", file.Launcher, call, name)
	}
	return fmt.Sprintf("%s.Image(%s, %s)", file.Launcher, call, name)
}
