//go:build linux

package apps

import (
	"bytes"
	"errors"
	"image"
	"image/png"
	"strings"
)

func signInToWordPress(p *Player) {
	p.open("/wp-login.php")
	p.submitForm(button("Log In"), entry{field("Username"), User}, entry{field("Password"), Password})
}

func picture() string {
	var file bytes.Buffer
	_ = png.Encode(&file, image.NewGray(image.Rect(0, 0, 320, 200)))
	return file.String()
}

// termsOfPost selects the names of a post's terms, given its title and a taxonomy.
const termsOfPost = `SELECT name FROM wp_posts JOIN wp_term_relationships ON object_id = ID
	JOIN wp_term_taxonomy USING (term_taxonomy_id) JOIN wp_terms USING (term_id) WHERE post_title = ? AND taxonomy = ?`

var wordPressJobs = []Job{
	{
		Name:      "sign-in-and-change-settings",
		Params:    Params{"tagline": "Notes from plot 12", "timezone": "Lisbon"},
		SignedOut: true,
		Play: func(p *Player, in Params) {
			signInToWordPress(p)
			p.click(link("Settings"))
			p.submitForm(button("Save Changes"), entry{field("Tagline"), in["tagline"]}, entry{field("Timezone"), in["timezone"]})
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(in["tagline"]+"\n"+in["timezone"], `SELECT substring_index(option_value, '/', -1) FROM wp_options
				WHERE option_name IN ('blogdescription', 'timezone_string') ORDER BY option_name`)
		},
		Replay: Replay{Params: Params{"tagline": "Dig and delve", "timezone": "Oslo"}},
	},
	{
		Name:   "publish-post",
		Params: Params{"title": "First harvest", "text": "The radishes came up early.", "heading": "What comes next", "tag": "harvest", "image": "radishes.png"},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/post-new.php")
			p.fill(field("Add title"), in["title"])
			p.press("Enter")
			p.typeLine(in["text"])
			p.typeLine("## " + in["heading"])
			p.typeLine("/image")
			p.upload(button("Upload"), in["image"], picture())
			p.click(button("Post"))
			p.click(button("Tags"))
			p.enter(field("Add New Tag"), in["tag"])
			opener := p.ref(button("Publish"))
			p.click(button("Publish"))
			p.click(button("Publish").except(opener))
			p.waitFor("is now live")
		},
		Check: func(o Outcome, in Params) error {
			content, err := o.query("SELECT post_content FROM wp_posts WHERE post_status = 'publish' AND post_title = ?", in["title"])
			return errors.Join(err,
				contains("the post", content, "<p>"+in["text"]+"</p>", ">"+in["heading"]+"</h2>", "/"+in["image"]),
				o.hasRows(in["tag"], termsOfPost, in["title"], "post_tag"),
			)
		},
		Replay: Replay{
			Params: Params{"title": "Late frost", "text": "The beans were lost.", "heading": "Sowing again", "tag": "weather"}, Expected: Params{"image": "beans.png"},
			File: func(in Params) (string, string) { return in["image"], picture() },
		},
	},
	{
		Name:   "quick-edit",
		Params: Params{"post": "Sowing beans", "title": "Sowing broad beans", "tag": "legumes"},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/edit.php")
			p.hover(link(in["post"]))
			p.click(button("Quick edit " + in["post"]))
			p.submitForm(button("Update"), entry{field("Title"), in["title"]}, entry{field("Tags"), in["tag"]})
		},
		Check:  func(o Outcome, in Params) error { return o.hasRows(in["tag"], termsOfPost, in["title"], "post_tag") },
		Replay: Replay{Params: Params{"post": "Pruning roses", "title": "Pruning old roses", "tag": "shrubs"}},
	},
	{
		Name:   "filter-and-trash-posts",
		Params: Params{"category": "Archive"},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/edit.php")
			p.submitForm(button("Filter"), entry{field("Filter by category"), in["category"]})
			p.check(checkbox("Select All"))
			p.submitForm(button("Apply"), entry{field("Select bulk action"), "Move to Trash"})
		},
		Check: func(o Outcome, in Params) error {
			filed, err := o.query(`SELECT object_id FROM wp_term_relationships JOIN wp_term_taxonomy USING (term_taxonomy_id)
				JOIN wp_terms USING (term_id) WHERE name = ? ORDER BY 1`, in["category"])
			return errors.Join(err, o.hasRows(filed, "SELECT ID FROM wp_posts WHERE post_status = 'trash' ORDER BY 1"))
		},
		Replay: Replay{Params: Params{"category": "Recipes"}},
	},
	{
		Name:   "make-words-bold",
		Params: Params{"post": "Frost warning", "words": "before dusk"},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/edit.php")
			p.click(link(in["post"]))
			p.selectText(named("Paragraph block"), in["words"])
			p.press("ControlOrMeta+b")
			p.click(button("Save draft"))
		},
		Check: func(o Outcome, in Params) error {
			content, err := o.query("SELECT post_content FROM wp_posts WHERE post_type = 'post' AND post_title = ?", in["post"])
			return errors.Join(err, contains("the post", content, " <strong>"+in["words"]+"</strong> "))
		},
		Replay: Replay{Params: Params{"post": "Storm warning", "words": "every pane"}},
	},
	{
		Name:   "reply-to-comment",
		Params: Params{"comment": "Does a barrel freeze?", "reply": "Only in a hard winter."},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/edit-comments.php")
			p.ifPeer(func() { p.hover(named(in["comment"])) })
			p.click(button("Reply").inRow(in["comment"]))
			p.submitForm(button("Approve and Reply"), entry{field("Comment"), in["reply"]})
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(row(in["reply"], "1"), `SELECT reply.comment_content, parent.comment_approved FROM wp_comments reply
				JOIN wp_comments parent ON parent.comment_ID = reply.comment_parent WHERE parent.comment_content = ?`, in["comment"])
		},
		Replay: Replay{Params: Params{"comment": "How large is the tank?", "reply": "Two hundred litres."}},
	},
	{
		Name:   "upload-and-describe-image",
		Params: Params{"name": "greenhouse", "description": "A greenhouse at dawn"},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/upload.php")
			p.click(button("Add New"))
			p.upload(button("Select Files"), in["name"]+".png", picture())
			p.click(named(in["name"]))
			p.fill(field("Alternative Text"), in["description"])
			p.click(button("Close dialog"))
		},
		Check: func(o Outcome, in Params) error {
			return o.hasRows(in["description"], `SELECT meta_value FROM wp_posts JOIN wp_postmeta ON post_id = ID
				WHERE meta_key = '_wp_attachment_image_alt' AND post_title = ?`, in["name"])
		},
		Replay: Replay{
			Params: Params{"name": "compost", "description": "A heap in the rain"},
			File:   func(in Params) (string, string) { return in["name"] + ".png", picture() },
		},
	},
	{
		Name:   "export-pages",
		Params: Params{"content": "Pages", "title": "Sample Page"},
		Play: func(p *Player, in Params) {
			p.open("/wp-admin/export.php")
			p.submitForm(button("Download Export File"), entry{named(in["content"], "radio"), "true"})
		},
		Check: func(o Outcome, in Params) error {
			export, err := o.download("allotment*.xml")
			if strings.Contains(export, "<wp:post_type><![CDATA[post]]>") {
				return errors.New("the export has posts in it")
			}
			return errors.Join(err, contains("the export", export, in["title"]))
		},
	},
}
