// Command tree fills an LSM tree through grocksdb, reopens it, checks every answer,
// and prints the size of its filters and the wasted reads.
//
// Its arguments are the database's folder and, optionally, an option string.
package main

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/linxGnu/grocksdb"
)

const (
	keys      = 400_000
	fileBytes = 128 << 10
)

// key gives distinct keys in no order, because it multiplies by an odd number.
func key(number uint64) []byte {
	return binary.BigEndian.AppendUint64(nil, number*0x9e3779b97f4a7c15)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func open() (*grocksdb.DB, *grocksdb.Options) {
	table := grocksdb.NewDefaultBlockBasedTableOptions()
	table.SetFilterPolicy(grocksdb.NewBloomFilterFull(10))
	options := grocksdb.NewDefaultOptions()
	options.SetCreateIfMissing(true)
	options.EnableStatistics()
	options.SetBlockBasedTableFactory(table)
	options.SetTargetFileSizeBase(fileBytes)
	options.SetMaxBytesForLevelBase(4 * fileBytes)
	var err error
	if len(os.Args) > 2 {
		options, err = grocksdb.GetOptionsFromString(options, os.Args[2])
		check(err)
	}
	db, err := grocksdb.OpenDb(options, os.Args[1])
	check(err)
	return db, options
}

// fill waits for compactions after each flush, so that every tree gets the same shape.
func fill() {
	db, _ := open()
	defer db.Close()
	unlogged := grocksdb.NewDefaultWriteOptions()
	unlogged.DisableWAL(true)
	for number := range uint64(keys) {
		check(db.Put(unlogged, key(number), binary.LittleEndian.AppendUint64(nil, number)))
		if number%4096 == 0 || number+1 == keys {
			check(db.Flush(grocksdb.NewDefaultFlushOptions()))
			check(db.WaitForCompact(grocksdb.NewWaitForCompactOptions()))
		}
	}
}

func statistic(text, name string) string {
	found := regexp.MustCompile(regexp.QuoteMeta(name) + `(\d+)`).FindStringSubmatch(text)
	if found == nil {
		log.Fatalf("%q is not in %s", name, text)
	}
	return found[1]
}

func main() {
	fill()
	db, options := open()
	defer db.Close()
	read := grocksdb.NewDefaultReadOptions()
	expect := func(number uint64, expected []byte) {
		value, err := db.GetBytes(read, key(number))
		check(err)
		if !bytes.Equal(value, expected) {
			log.Fatalf("key %d has the value %x", number, value)
		}
	}
	for number := range uint64(keys) {
		expect(keys+number, nil)
	}
	wasted := statistic(options.GetStatisticsString(), "rocksdb.bloom.filter.full.positive COUNT : ")
	for number := range uint64(keys) {
		expect(number, binary.LittleEndian.AppendUint64(nil, number))
	}
	size := statistic(db.GetProperty("rocksdb.aggregated-table-properties"), "filter block size=")
	fmt.Printf("keys=%d filter_bytes=%s wasted_reads=%s\n", keys, size, wasted)
}
