package kernel

import (
	"maps"
	"strings"
	"testing"
)

const palMetadata = `	.amdgpu_pal_metadata
amdpal.pipelines:
  - .hardware_stages:
      .ps:
        .wgp_mode:       false
    .registers:
      0x2c8a (SPI_SHADER_PGM_RSRC1_GS): 0xa2f0000
      '0x2d0a (SPI_SHADER_PGM_RSRC1_HS)': 0x12f0000
      '0x2e12 (COMPUTE_PGM_RSRC1)': 0xe02f0000
`

func TestPALCUModes(t *testing.T) {
	want := map[string]bool{"ps": true, "gs": false, "hs": true, "cs": false}
	if got := PALCUModes(palMetadata); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzPALCUModes(f *testing.F) {
	f.Add(palMetadata)
	f.Fuzz(func(t *testing.T, text string) {
		if modes := PALCUModes(text); len(modes) > 0 && !strings.Contains(text, "pal_metadata") {
			t.Errorf("found %v without metadata", modes)
		}
	})
}
