package store

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/occubench/occubench/engine"
)

// blockFiles is the width of a block's range of file ids. A block is read as a whole.
const blockFiles = 4096

// sampleBlock is a row of the table samples. Each column is a list of varints, compressed.
// The first has two per sample: the step from the file id before, and a bit for each
// metric that is known. The others have the known values of one metric each.
type sampleBlock struct {
	number  int32
	columns [][]byte
}

// sampleEncoder codes bytes by their frequency even where nothing repeats, as in timings.
var sampleEncoder = sync.OnceValues(func() (*zstd.Encoder, error) {
	return zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithAllLitEntropyCompression(true),
		zstd.WithZeroFrames(true), zstd.WithEncoderConcurrency(1))
})

// samplePacker makes blocks of samples that come in order of file id.
type samplePacker struct {
	blocks []sampleBlock
	last   int32
}

func (p *samplePacker) add(file int32, sample engine.Values) {
	if n := len(p.blocks); n == 0 || p.blocks[n-1].number != file/blockFiles {
		p.blocks = append(p.blocks, sampleBlock{file / blockFiles, make([][]byte, 1+len(noisyColumns))})
		p.last = 0
	}
	columns := p.blocks[len(p.blocks)-1].columns
	var mask int64
	for i, metric := range noisyColumns {
		if value, known := sample.Get(metric); known {
			mask |= 1 << i
			columns[1+i] = binary.AppendVarint(columns[1+i], value)
		}
	}
	columns[0] = binary.AppendVarint(columns[0], int64(file-p.last))
	columns[0] = binary.AppendVarint(columns[0], mask)
	p.last = file
}

func (p *samplePacker) finish() ([]sampleBlock, error) {
	for _, block := range p.blocks {
		e, err := sampleEncoder()
		if err != nil {
			return nil, err
		}
		for i, column := range block.columns {
			block.columns[i] = e.EncodeAll(column, nil)
		}
	}
	return p.blocks, nil
}

// each calls visit for every file of the block, with a slice that it reuses.
func (b sampleBlock) each(visit func(file int32, samples []engine.Values)) error {
	return b.scan(math.MaxInt32, func(int32) bool { return true }, visit)
}

// eachOf is each for those of some files, in order, that the block has. It passes their indexes.
func (b sampleBlock) eachOf(files []int32, visit func(index int, samples []engine.Values)) error {
	at, _ := slices.BinarySearch(files, b.number*blockFiles)
	if at == len(files) {
		return nil
	}
	wanted := func(file int32) bool {
		for files[at] < file {
			at++
		}
		return files[at] == file
	}
	return b.scan(files[len(files)-1], wanted, func(_ int32, samples []engine.Values) { visit(at, samples) })
}

// scan decodes a block as far as the file last. It walks the first column, and only counts the
// values of unwanted files in the others, to skip them in one go when a wanted one comes.
// It visits a file before it asks whether the next is wanted.
func (b sampleBlock) scan(last int32, wanted func(file int32) bool, visit func(file int32, samples []engine.Values)) error {
	d, err := decoder()
	if err != nil {
		return err
	}
	columns := make([][]byte, len(b.columns))
	for i, packed := range b.columns {
		columns[i], err = d.DecodeAll(packed, nil)
		if err != nil {
			return err
		}
	}
	passed := make([]int, len(columns)) // values at the start of each column that are not wanted
	take := func(column int) int64 {
		if passed[column] > 0 {
			columns[column] = skipVarints(columns[column], passed[column])
			passed[column] = 0
		}
		value, size := binary.Varint(columns[column])
		if size <= 0 {
			err = errors.New("its samples are damaged")
			return 0
		}
		columns[column] = columns[column][size:]
		return value
	}
	var (
		file    int32
		samples []engine.Values
	)
	for len(columns[0]) > 0 && err == nil {
		step := int32(take(0))
		mask := take(0)
		if step != 0 && len(samples) > 0 {
			visit(file, samples)
			samples = samples[:0]
		}
		file += step
		if file > last {
			break
		}
		keep := wanted(file)
		if keep {
			samples = append(samples, engine.Values{})
		}
		for i, metric := range noisyColumns {
			if known := mask&(1<<i) != 0; known && keep {
				samples[len(samples)-1].Set(metric, take(1+i))
			} else if known {
				passed[1+i]++
			}
		}
	}
	if err == nil && len(samples) > 0 {
		visit(file, samples)
	}
	return err
}

// skipVarints counts last bytes, which is much faster than decoding.
func skipVarints(data []byte, count int) []byte {
	for i, b := range data {
		count -= int(^b >> 7) // 1 for a last byte, whose top bit is clear
		if count == 0 {
			return data[i+1:]
		}
	}
	return nil
}

// blockNumbers lists the blocks that can hold some files, which are in order.
func blockNumbers(files []int32) []int32 {
	return slices.Compact(mapped(files, func(file int32) int32 { return file / blockFiles }))
}
