package likeness

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func button(name, id string) Look {
	return Look{Role: "button", Tag: "button", Name: name, Attributes: map[string]string{"id": id}, Section: "Details", Before: "Notify me", After: "Help"}
}

func TestAButtonInTheSamePlaceIsTakenOnlyIfItSaysTheSame(t *testing.T) {
	for names, same := range map[[2]string]bool{
		{"Save", "Save changes"}: true, {"Save", "Update"}: true, {"Sign in", "Log in"}: true, {"Create ticket", "Submit ticket"}: true,
		{"Add to basket", "Add to cart"}: true, {"Search", "Find"}: true, {"Delete", "Remove"}: true, {"Next", "Continue →"}: true,
		{"Restart now", "Yes, restart"}: true, {"Save", "Save and continue"}: true,

		{"Save", "Delete"}: false, {"Save", "Don’t save"}: false, {"Save", "Do not save"}: false, {"Save", "Save and delete"}: false,
		{"Save", "Discard changes"}: false, {"Save", "Save as copy"}: false, {"Save", "Publish"}: false, {"Save", "Löschen"}: false,
		{"Delete", "Delete all"}: false, {"Sign in", "Sign up"}: false, {"Subscribe", "Unsubscribe"}: false, {"Approve", "Reject"}: false,
		{"Add to basket", "Add to wishlist"}: false, {"Remove nails", "Remove hinges"}: false, {"Pay 10", "Pay 100"}: false,
		{"Pause subscription", "Terminate subscription"}: false, {"Close order", "Cancel order"}: false, {"Refund", "Full refund"}: false,
		{"Save address", "Save card"}: false, {"Save address", "Send address"}: false, {"Send reminder", "Send final reminder"}: false,
		{"Delete John Adams", "Delete John Adam"}: false, {"Delete 10.0.1.2", "Delete 10.0.2.1"}: false, {"Add C++", "Add C#"}: false,
		{"Speichern", "Nicht speichern"}: false, {"Speichern", "Löschen"}: false, {"Enregistrer", "Ne pas enregistrer"}: false,
	} {
		if index, _ := Choose(button(names[0], "go"), []Candidate{{Look: button(names[1], "go"), InRow: true}}); (index == 0) != same {
			t.Errorf("%q for %q: chose %d", names[1], names[0], index)
		}
	}
}

func TestASelectorsMatchIsRefusedWhenItDoesSomethingElse(t *testing.T) {
	for names, refused := range map[[2]string]bool{
		{"Save", "Delete"}: true, {"Save", "Don't save"}: true, {"Speichern", "Löschen"}: true, {"Speichern", "Nicht speichern"}: true, {"Subscribe", "Unsubscribe"}: true,
		{"Save", "Save changes"}: false, {"Inbox (3)", "Inbox (4)"}: false, {"Delete 2 items", "Delete 5 items"}: false,
	} {
		if objection := Mismatch(button(names[0], "go"), Candidate{Look: button(names[1], "go"), InRow: true}); (objection != "") != refused {
			t.Errorf("%q for %q: %q", names[1], names[0], objection)
		}
	}
}

func TestTheChoiceDoesNotDependOnTheOrder(t *testing.T) {
	twin := Look{Role: "button", Tag: "button", Name: "Save", Section: "Newsletter"}
	candidates := []Candidate{{Look: button("Save changes", "go"), ID: 1, InRow: true}, {Look: twin, InRow: true}, {Look: button("Save", "go")}, {Look: button("Cancel", "no"), InRow: true}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
		if index, _ := Choose(button("Save", "go"), candidates); index < 0 || candidates[index].ID != 1 {
			t.Fatalf("chose %d of %+v", index, candidates)
		}
	}
	if index, plausible := Choose(button("Save", "go"), slices.Repeat([]Candidate{{Look: button("Save", "go"), InRow: true}}, 2)); index >= 0 || plausible != 2 {
		t.Errorf("of two alike, chose %d, and counted %d", index, plausible)
	}
}

func TestATemplateIsFilledAndWrittenAsText(t *testing.T) {
	const template = `tr:has(:text-is("Order {{default}}")) >> text="{{who}}"`
	if got := (Values{"default": `"1"`, "who": "{{default}}"}).fillSelector(template); got != `tr:has(:text-is("Order \"1\"")) >> text="{{default}}"` {
		t.Error(got)
	}
	if got := Expression(template); got != "`tr:has(:text-is(${quote(`Order ${default$}`)})) >> text=${quote(who)}`" {
		t.Error(got)
	}
}
