package explain

// The page is a fixed document and script, and one piece of JSON. The encoder escapes
// whatever could end its element, and the script sets only text and numbers from it,
// so nothing from a module is ever read as markup. That needs no html/template, whose
// initialization every other command would pay for.

import (
	_ "embed" // for the page
	"encoding/json"
	"strings"

	"github.com/weft/weft/internal/ir"
)

var (
	//go:embed page.html
	pageHTML string
	//go:embed page.css
	pageCSS string
	//go:embed page.js
	pageScript string
)

// What a page shows at most.
const (
	maxSourceRows = 20000 // of all files
	maxCodeRows   = 30000 // of each version
	maxPageSlow   = 200
	maxLineNotes  = 12
)

type pageData struct {
	Title    string              `json:"title"`
	Caveats  []string            `json:"caveats"`
	Width    string              `json:"width"`
	Reasons  []string            `json:"reasons"`
	Slow     []pageFinding       `json:"slow"`
	SlowCut  int                 `json:"slowCut"`
	Loops    []pageLoop          `json:"loops"`
	Files    []pageFile          `json:"files"`
	Passes   []pass              `json:"passes"`
	Comments map[ir.Value]string `json:"comments"` // on the last pass
	Graph    graph               `json:"graph"`
	Versions []pageVersion       `json:"versions"`
}

type pageFinding struct {
	Place int64  `json:"p"`
	Name  string `json:"name,omitempty"`
	Where string `json:"where,omitempty"`
	Kind  string `json:"kind"`
	Slow  bool   `json:"slow"`
	Text  string `json:"t"`
}

type pageLoop struct {
	Place        int64  `json:"p"`
	Name         string `json:"name"`
	Divergent    bool   `json:"divergent"`
	Instructions int    `json:"instructions"`
	Spills       int    `json:"spills"`
	Reloads      int    `json:"reloads"`
}

type pageFile struct {
	Name  string     `json:"name"`
	Lines []pageLine `json:"lines"`
	Cut   int        `json:"cut"`
}

type pageLine struct {
	row
	Number       uint32        `json:"n"`
	Shape        string        `json:"shape,omitempty"`
	Instructions int           `json:"count,omitempty"`
	Findings     []pageFinding `json:"notes,omitempty"`
}

type pageVersion struct {
	Title string    `json:"title"`
	Rows  []codeRow `json:"rows"`
	Cut   int       `json:"cut"`
}

type codeRow struct {
	row
	Offset  int     `json:"at"`
	Heat    int     `json:"heat,omitempty"`    // the loops around it, with that over chunks
	Heading string  `json:"heading,omitempty"` // if it starts a stretch
	Traffic traffic `json:"traffic,omitempty"`
}

// Page is one HTML document that needs nothing else. The options must have asked for the passes.
func (r *Report) Page() ([]byte, error) {
	data := pageData{
		Title: r.title, Caveats: r.caveats(), Width: r.width, Reasons: r.reasons, Passes: r.history.passes,
		Comments: map[ir.Value]string{}, Graph: r.drawGraph(), Files: r.pageFiles(),
	}
	slow := r.slow()
	for _, f := range slow[:min(len(slow), maxPageSlow)] {
		data.Slow = append(data.Slow, pageFinding{f.at.id(), f.at.String(), r.whereabouts(f.loop), kindNames[f.kind], true, f.String()})
	}
	data.SlowCut = len(slow) - len(data.Slow)
	loops := r.deepestLoops()
	for _, id := range loops[:min(len(loops), maxPageSlow)] {
		l := &r.loops[id]
		data.Loops = append(data.Loops, pageLoop{l.at.id(), r.loopName(id), l.divergent, l.instructions, l.spills, l.reloads})
	}
	for _, row := range r.history.last {
		if comment := r.comment(row.Value); comment != "" {
			data.Comments[row.Value] = comment
		}
	}
	for _, v := range r.versions {
		data.Versions = append(data.Versions, r.pageVersion(v))
	}
	encoded, err := json.Marshal(data)
	if err != nil {
		return nil, err
	}
	return []byte(strings.NewReplacer("/*style*/", pageCSS, "/*script*/", pageScript, "/*data*/", string(encoded)).Replace(pageHTML)), nil
}

// pageFiles shows the files that have code. Of one whose text is missing or too long, it shows the lines that do.
func (r *Report) pageFiles() (files []pageFile) {
	room, places := maxSourceRows, r.places()
	for len(places) > 0 && room > 0 {
		f := places[0].file
		var numbers []uint32
		for ; len(places) > 0 && places[0].file == f; places = places[1:] {
			numbers = append(numbers, places[0].line)
		}
		if int64(numbers[len(numbers)-1]) <= int64(len(f.lines)) && len(f.lines) <= room {
			numbers = numbers[:0]
			for i := range f.lines {
				numbers = append(numbers, uint32(i+1))
			}
		}
		shown := pageFile{Name: f.name}
		for _, n := range numbers[:min(len(numbers), room)] {
			shown.Lines = append(shown.Lines, r.pageLine(place{f, n}))
		}
		shown.Cut, room = max(len(numbers), len(f.lines))-len(shown.Lines), room-len(shown.Lines)
		files = append(files, shown)
	}
	return files
}

func (r *Report) pageLine(at place) pageLine {
	shown := pageLine{row: row{Place: at.id()}, Number: at.line}
	if int64(at.line) <= int64(len(at.file.lines)) {
		shown.Text = clean(at.file.lines[at.line-1], maxText)
	}
	if l := r.lines[at]; l != nil {
		shown.Shape, shown.Instructions = l.shapeName(), l.instructions
		for _, f := range l.findings[:min(len(l.findings), maxLineNotes)] {
			shown.Findings = append(shown.Findings, pageFinding{Place: at.id(), Kind: kindNames[f.kind], Slow: f.kind >= firstSlow, Text: f.String()})
		}
	}
	return shown
}

func (r *Report) pageVersion(v version) pageVersion {
	shown, heading := pageVersion{Title: v.title, Cut: max(len(v.instructions)-maxCodeRows, 0)}, ""
	for _, in := range v.instructions[:len(v.instructions)-shown.Cut] {
		next := codeRow{row: row{in.text, in.at.id(), in.origin, r.kernel.Func.BlockOf(in.origin)}, Offset: in.offset, Traffic: in.traffic}
		next.Heat = r.kernel.Loops.Depth(in.loop)
		if in.heading != heading {
			next.Heading, heading = in.heading, in.heading
		}
		shown.Rows = append(shown.Rows, next)
	}
	return shown
}
