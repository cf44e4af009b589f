package tests

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"strings"
	"testing"

	"spyglass/tests/harness"
)

// redRows counts the rows of a full-page picture that are red near its left edge.
func (v visitor) redRows() (count int, size image.Point) {
	v.t.Helper()
	picture, err := png.Decode(bytes.NewReader(v.Call("browser_screenshot", harness.Args{"full_page": true}).Data))
	if err != nil {
		v.t.Fatal(err)
	}
	for y := range picture.Bounds().Dy() {
		if color.RGBAModel.Convert(picture.At(40, y)) == (color.RGBA{R: 255, A: 255}) {
			count++
		}
	}
	return count, picture.Bounds().Size()
}

func TestAFullPagePictureHasAllOfThePage(t *testing.T) {
	t.Parallel()
	v := newVisitor(t, nil)
	v.serve("/red.svg", "image/svg+xml", `<svg xmlns="http://www.w3.org/2000/svg" width="200" height="200"><rect width="200" height="200" fill="red"/></svg>`)
	const (
		red     = `<div style="height:200px;background:red"></div>`
		content = `<div style="height:2500px">Top</div>` + red
		hero    = `<div style="height:100vh">Welcome</div>`
		lazy    = `<div style="height:6000px"></div><img loading=lazy src="/red.svg?delay=200" width=200 height=200 style="display:block">`
		state   = `JSON.stringify([innerWidth, innerHeight, scrollY, document.getAnimations().length,
			...[...document.querySelectorAll('main,nav')].map(el => [el.scrollTop, el.clientHeight, el.style.cssText])])`
	)
	framed := strings.Replace(v.site.Page(`<!doctype html><body style="margin:0">`+content), v.site.URL, v.site.Other, 1)

	for _, c := range []struct{ name, page string }{
		{"a lazy image", lazy},
		{"a lazy image under a section as high as the window", hero + lazy},
		{"content that is fetched on sight", hero + `<div style="height:3000px"></div><div id=slot style="height:200px"></div><div style="height:3000px"></div><script>
			new IntersectionObserver(([e]) => e.isIntersecting && fetch('/echo?delay=100').then(() => slot.style.background = 'red')).observe(slot)</script>`},
		{"content that shows only while in view", `<div style="height:3000px"></div><div id=slot style="height:200px"></div><div style="height:3000px"></div><script>
			new IntersectionObserver(([e]) => slot.style.background = e.isIntersecting ? 'red' : '').observe(slot)</script>`},
		{"an application's scroller", `<div style="position:fixed;inset:0;display:flex"><main style="flex:1;overflow:auto">` + lazy + `</main>
			<nav style="width:200px;overflow:auto"><p style="height:2000px">Menu</nav></div>`},
		{"a scroller that takes part of the window", `<main style="height:70vh;overflow:auto">` + content + `</main>`},
		{"a scroller of fixed height", `<div style="height:600px;overflow:hidden"><main style="height:500px;overflow:auto">` + content + `</main></div>`},
		{"a scroller with a section as high as the window", `<main style="position:fixed;inset:0;overflow:auto">` + hero + content + `</main>`},
		{"a frame of another site", `<iframe src="` + framed + `" style="display:block;border:0;width:100%;height:100vh"></iframe>`},
		{"a virtual list", `<main id=list style="height:100vh;overflow:auto"><div id=rows style="height:4000px;position:relative"></div></main><script>
			const draw = () => rows.innerHTML = Array.from({length: 20}, (_, i) => i * 200)
				.filter(top => top + 200 > list.scrollTop && top < list.scrollTop + list.clientHeight)
				.map(top => '<div style="position:absolute;width:100%;height:200px;top:' + top + 'px;background:' + (top == 3000 ? 'red' : 'white') + '"></div>').join('')
			list.onscroll = draw; new ResizeObserver(draw).observe(list)</script>`},
	} {
		v.run(c.name, func(v visitor) {
			v.open(`<body style="margin:0">` + c.page)
			v.evaluate(`for (const el of document.querySelectorAll('html,main,nav')) el.scrollTop = 300`)
			before := v.evaluate(state)
			if count, size := v.redRows(); count < 199 || count > 200 {
				v.t.Errorf("%d rows are red in a picture of %v, want 200", count, size)
			}
			v.expect(state, before)
		})
	}

	v.run("a scroller past the limit is cut, and a window that was set comes back", func(v visitor) {
		v.Call("browser_set_viewport", harness.Args{"width": 500, "height": 400})
		v.open(`<body style="margin:0"><main style="height:100vh;overflow:auto"><div style="height:40000px"></div></main>`)
		if _, size := v.redRows(); size != image.Pt(500, 16000) {
			v.t.Errorf("the picture is %v", size)
		}
		harness.Contains(v.t, v.MCP(harness.Revision2025, "").Call("browser_screenshot", harness.Args{"full_page": true}), "this is its start")
		v.expect(`innerWidth + ' by ' + innerHeight`, "500 by 400")
	})

	v.run("a page is put back when a dialog cuts the picture short", func(v visitor) {
		v.open(`<body style="margin:0"><main style="height:100vh;overflow:auto">` + content + `</main>`)
		v.evaluate(`document.querySelector('main').scrollTop = 300; addEventListener('resize', () => alert('Resized'), {once: true})`)
		before := v.evaluate(state)
		v.Fails("browser_screenshot", harness.Args{"full_page": true}, "dialog_open")
		v.Call("browser_dialog", harness.Args{"accept": true})
		harness.Eventually(v.t, "the page to be as it was", func() bool { return v.evaluate(state) == before })
	})
}
