package trackers

import "testing"

func TestBuiltInTrackersAreBlockedOnOtherSitesOnly(t *testing.T) {
	builtIn := New(true, nil)
	for _, c := range []struct {
		host, page string
		blocked    bool
	}{
		{"adnxs.com", "shop.example", true},
		{"ib.adnxs.com.", "shop.example", true},
		{"ib.adnxs.com", "www.adnxs.com", false},
		{"notadnxs.com", "shop.example", false},
		{"adnxs.com.shop.example", "news.example", false},
	} {
		if builtIn.Blocks(c.host, c.page) != c.blocked {
			t.Errorf("want %+v", c)
		}
	}
}
