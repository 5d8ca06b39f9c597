package explain

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"image"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/cpu"
	"github.com/weft/weft/internal/testenv"
)

func TestDifference(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	listing := func() (rows []rowKey) {
		for _, n := range random.Perm(12)[:random.IntN(13)] {
			rows = append(rows, rowKey{row: row{Text: fmt.Sprint(n)}})
		}
		return rows
	}
	for range 2000 {
		before, after := listing(), listing()
		var got []rowKey
		rest, kept := before, 0
		for _, e := range difference(before, after) {
			got, rest, kept = append(got, rest[:e.Keep]...), rest[e.Keep+e.Drop:], kept+e.Keep
			for _, r := range e.Add {
				got = append(got, rowKey{row: r})
			}
		}
		if !slices.Equal(got, after) || len(rest) > 0 || kept != longestCommon(before, after) {
			t.Fatalf("from %v to %v, the edits keep %d and give %v", before, after, kept, got)
		}
	}
}

func longestCommon(a, b []rowKey) int {
	var lengths [14][14]int
	for i := range a {
		for j := range b {
			if lengths[i+1][j+1] = max(lengths[i][j+1], lengths[i+1][j]); a[i] == b[j] {
				lengths[i+1][j+1] = lengths[i][j] + 1
			}
		}
	}
	return lengths[len(a)][len(b)]
}

func checkGraph(t *testing.T, r *Report) {
	t.Helper()
	g, edges, back := r.drawGraph(), 0, 0
	var taken []image.Rectangle
	for _, b := range g.Boxes {
		area := image.Rect(b.X, b.Y, b.X+b.Width, b.Y+b.Height)
		if !area.In(image.Rect(0, 0, g.Width, g.Height)) || slices.ContainsFunc(taken, area.Overlaps) {
			t.Errorf("block %d is outside the drawing or on another", b.Block)
		}
		taken, edges = append(taken, area), edges+len(r.kernel.Func.Succs(b.Block))
	}
	for _, a := range g.Arrows {
		if a.Back {
			back++
		}
	}
	if loops := r.kernel.Loops.Len() - 1; g.Cut == 0 && (len(g.Arrows) != edges || back != loops) {
		t.Errorf("%d arrows, %d of them back, are drawn for %d edges and %d loops", len(g.Arrows), back, edges, loops)
	}
}

func pageOf(t *testing.T, r *Report) string {
	t.Helper()
	page, err := r.Page()
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func TestLargeKernelHasABoundedPage(t *testing.T) {
	r := explain(t, compileGLSL(t, `#version 450
layout(local_size_x = 64) in;
layout(binding = 0) buffer A { uint a[]; };
void main() { uint x = gl_GlobalInvocationID.x;
`+strings.Repeat("if (a[x] > 3u) { x = a[x * x + 1u] ^ x >> 3; a[x] = x; }\n", 1100)+"}", "-g"), "amd64")
	checkGraph(t, r)
	page, passes := pageOf(t, r), r.history.passes
	if g := r.drawGraph(); len(page) > 12<<20 || passes[0].Cut == 0 || g.Cut == 0 || len(g.Boxes) != maxBlocks {
		t.Errorf("the page has %d bytes, and leaves out %d rows and %d blocks", len(page), passes[0].Cut, g.Cut)
	}
	if lines := strings.Count(r.Summary(), "\n"); lines > 50 {
		t.Errorf("the summary has %d lines", lines)
	}
	r.history.bytes = maxHistoryBytes + 1
	r.history.add("flow", r.kernel.Func.Module, r.sources)
	r.history.add(cpu.Finishing, r.kernel.Func.Module, r.sources)
	if added := r.history.passes[len(passes):]; len(added) != 1 || added[0].Name != cpu.Finishing || added[0].Skipped != 1 {
		t.Errorf("past the budget, %d passes are kept", len(added))
	}
}

// browse opens a page in Chromium, runs the body of a function there, and returns what that does.
func browse(t *testing.T, page, script string) (seen map[string]string) {
	t.Helper()
	browser, dir := testenv.Tool(t, "chromium"), t.TempDir()
	page = strings.Replace(page, "<title>", `<script>const errors = []; onerror = e => errors.push(e);
		addEventListener("securitypolicyviolation", e => errors.push(e.blockedURI))</script><title>`, 1)
	page = strings.Replace(page, "</body>", `<script>onload = () => {
		const all = query => [...document.querySelectorAll(query)];
		const texts = query => all(query).map(e => e.textContent).join("\n");
		const click = (query, text) => all(query).find(e => e.textContent.includes(text)).dispatchEvent(new MouseEvent("click"));
		const seen = {};
		try { `+script+` } catch (e) { errors.push(e.stack) }
		seen.errors = errors.join();
		document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
	}</script></body>`, 1)
	path := filepath.Join(dir, "page.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=1400,900", "--dump-dom",
	}
	if os.Geteuid() == 0 { // it refuses to start otherwise
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, browser, append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())...).Output()
	parts := strings.Split(string(dom), "SEEN")
	if err != nil || len(parts) != 3 {
		t.Fatalf("chromium: %v\n%.2000s", err, dom)
	}
	if err := json.Unmarshal([]byte(html.UnescapeString(parts[1])), &seen); err != nil || seen["errors"] != "" {
		t.Fatalf("the page fails: %v %s", err, seen["errors"])
	}
	return seen
}

func TestClicksLinkThePanes(t *testing.T) {
	r := explain(t, compileGLSL(t, everyKind, "-g"), "amd64")
	seen := browse(t, pageOf(t, r), `
		seen.start = texts("#source .related");
		seen.last = all("#ir .row:not(.dropped)").map(row => row.childNodes[1].data).join("\n");
		click("#source .row", "a[j + k]");
		seen.ir = texts("#ir .related"), seen.code = texts("#code .related"), seen.graph = texts("#graph .related");
		const view = byId("code").getBoundingClientRect(), row = all("#code .related").find(e => e.textContent.includes("vgather")).getBoundingClientRect();
		seen.visible = String(row.top >= view.top && row.bottom <= view.bottom);
		click("#code .row", "vgatherdps");
		seen.value = texts("#ir .chosen"), seen.line = texts("#source .related");
		byId("pass").selectedIndex = all("#pass option").findIndex(o => o.text.includes("promote"));
		byId("pass").dispatchEvent(new Event("change"));
		seen.added = texts("#ir .added"), seen.dropped = texts("#ir .dropped");
		byId("changes").click();
		seen.hidden = String(all("#ir .dropped")[0].offsetHeight);
		click("#graph .box", "line 22");
		seen.block = texts("#source .related"), seen.pass = byId("pass").value;
		byId("earlier").click();
		seen.earlier = byId("pass").value;`)
	for name, want := range map[string]string{
		"start": "while (x < v.y)", "ir": "fmul", "code": "vgatherdps", "graph": "to 19", "visible": "true", "value": "loadat", "line": "a[j + k]",
		"added": "phi", "dropped": "store", "hidden": "0", "block": "x = x * v.x", "pass": "finish", "earlier": fmt.Sprint(len(r.history.passes)-1, ". "),
	} {
		if !strings.Contains(seen[name], want) {
			t.Errorf("%s: %q is not in %q", name, want, seen[name])
		}
	}
	if strings.Contains(seen["value"]+seen["line"], "\n") || strings.Contains(seen["code"], "vcmpps") {
		t.Errorf("too much is marked: %q", seen)
	}
	var last []string
	for _, row := range r.history.last {
		last = append(last, row.Text)
	}
	if want := strings.Join(last, "\n"); seen["last"] != want {
		t.Errorf("the edits add up to\n%s\nwant\n%s", seen["last"], want)
	}
}

func TestNamesAndSourceStayText(t *testing.T) {
	const (
		name   = `</script><img src=x onerror="window.ran=1">&amp;'`
		file   = `<svg onload="window.ran=1"><!--<script>`
		source = "/*data*/ /*script*/ </title></style><b>${window.ran=1}`\n</script><script>window.ran=1</script>"
	)
	page := pageOf(t, explain(t, named(t, name, file, source), ""))
	seen := browse(t, page, `
		for (let i = 0; i < data.passes.length; i++) showPass(i), seen.ir += texts("#ir .row");
		seen.title = document.title, seen.summary = texts("#summary"), seen.source = texts("#source");
		seen.harm = [window.ran, all("img, #source b").length, all("svg").length, all("script").length].join();`)
	wantText(t, seen["title"], name+" in "+name)
	wantText(t, seen["summary"], file+":2", "the load from "+name)
	wantText(t, seen["source"], append([]string{file}, strings.Split(source, "\n")...)...)
	wantText(t, seen["ir"], "</script><img")
	if seen["harm"] != ",0,1,4" { // two of the scripts are the test's
		t.Errorf("what ran, and the counts of foreign elements, drawings and scripts: %s", seen["harm"])
	}
	if strings.Contains(pageHTML+pageCSS+pageScript, "://") {
		t.Error("the page refers to the network")
	}
}
