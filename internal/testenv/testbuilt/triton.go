package testbuilt

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"testing"
)

// Triton describes an entry of a Triton cache.
type Triton struct {
	Kernel
	Target  string         // gfx942 by default
	Warps   int            // 4 by default
	Shared  int            // bytes of LDS at launch
	Tile    [3]int         // M, N and K of its dot; 64 each by default
	Type    string         // of its elements; f16 by default
	Options map[string]any // more keys of its .json, or other values for them
}

// WriteTriton adds an entry to a cache, and returns its folder. The name of that changes with all that the entry describes.
func WriteTriton(t testing.TB, cache string, e Triton) string {
	t.Helper()
	e.Target, e.Warps, e.Type, e.Tile = cmp.Or(e.Target, "gfx942"), cmp.Or(e.Warps, 4), cmp.Or(e.Type, "f16"), cmp.Or(e.Tile, [3]int{64, 64, 64})
	wave := 64
	if strings.HasPrefix(e.Target, "gfx1") {
		wave = 32
	}
	e.MaxWorkgroup = e.Warps * wave
	keys := map[string]any{
		"name": e.Name, "target": map[string]any{"backend": "hip", "arch": e.Target, "warp_size": wave}, "warp_size": wave,
		"num_warps": e.Warps, "num_stages": 2, "waves_per_eu": 0, "kpack": 1, "matrix_instr_nonkdim": 0, "shared": e.Shared, "triton_version": "3.6.0",
	}
	maps.Copy(keys, e.Options)
	launch, err := json.Marshal(keys)
	if err != nil {
		t.Fatal(err)
	}
	ttir := fmt.Sprintf(`module {
  tt.func public @%[1]s(%%A: !tt.ptr<%[2]s> {tt.divisibility = 16 : i32}) {
    %%c = tt.dot %%a, %%b, %%zero : tensor<%[3]dx%[5]dx%[2]s> * tensor<%[5]dx%[4]dx%[2]s> -> tensor<%[3]dx%[4]dxf32> loc(#loc1)
    tt.store %%p, %%d : tensor<%[3]dx%[4]dx!tt.ptr<%[2]s>> loc(#loc2)
  }
}
`, e.Name, e.Type, e.Tile[0], e.Tile[1], e.Tile[2])
	hash := sha256.Sum256(fmt.Append(nil, e))
	dir := filepath.Join(cache, base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(hash[:]))
	for extension, content := range map[string][]byte{
		".json": launch, ".ttir": []byte(ttir), ".llir": []byte(IR(e.Kernel)),
		".amdgcn": Assembly(t, e.Target, e.Kernel), ".hsaco": Object(t, e.Target, e.Kernel),
	} {
		Write(t, dir, e.Name+extension, content)
	}
	Write(t, dir, "__grp__"+e.Name+".json", []byte(`{"child_paths": {}}`))
	return dir
}
