//! Fills one LSM tree with Bloom and one with aleph, in the folders `bloom` and
//! `aleph` under the first argument. It reopens each, checks every answer, and
//! prints the filters' size and the wasted reads.

use std::error::Error;
use std::path::Path;

use rocksdb::statistics::Ticker;
use rocksdb::{BlockBasedOptions, DB, Options, WaitForCompactOptions, WriteOptions};

const KEYS: u64 = 400_000;
const FILE_BYTES: u64 = 128 << 10;

/// Multiplying by an odd number gives distinct keys, in no order.
fn key(number: u64) -> [u8; 8] {
    number.wrapping_mul(0x9e37_79b9_7f4a_7c15).to_be_bytes()
}

fn options(with_aleph: bool) -> Result<Options, Box<dyn Error>> {
    let mut table = BlockBasedOptions::default();
    table.set_bloom_filter(10.0, false);
    let mut options = Options::default();
    options.create_if_missing(true);
    options.enable_statistics();
    options.set_block_based_table_factory(&table);
    options.set_target_file_size_base(FILE_BYTES);
    options.set_max_bytes_for_level_base(4 * FILE_BYTES);
    if with_aleph {
        aleph_rocksdb::enable(&mut options, "alephfilter:10:auto")?;
        aleph_rocksdb::enable_memtable(&mut options, "alephmemtable")?;
    }
    Ok(options)
}

/// Waits for compactions after each flush, so that both trees get the same shape.
fn fill(db: &DB) -> Result<(), Box<dyn Error>> {
    let mut unlogged = WriteOptions::default();
    unlogged.disable_wal(true);
    for number in 0..KEYS {
        db.put_opt(key(number), number.to_le_bytes(), &unlogged)?;
        if number % 4096 == 0 || number + 1 == KEYS {
            db.flush()?;
            db.wait_for_compact(&WaitForCompactOptions::default())?;
        }
    }
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let parent = std::env::args().nth(1).ok_or("name a folder")?;
    for name in ["bloom", "aleph"] {
        let folder = Path::new(&parent).join(name);
        fill(&DB::open(&options(name == "aleph")?, &folder)?)?;

        let options = options(name == "aleph")?;
        let db = DB::open(&options, &folder)?;
        for number in KEYS..2 * KEYS {
            assert_eq!(db.get(key(number))?, None);
        }
        let wasted = options.get_ticker_count(Ticker::BloomFilterFullPositive);
        for number in 0..KEYS {
            assert_eq!(db.get(key(number))?, Some(number.to_le_bytes().into()));
        }
        let report = aleph_rocksdb::inspect(&db, &[])?;
        let bytes: u64 = report.levels.iter().map(|level| level.bytes).sum();
        print!("{report}");
        println!(
            "{name}: keys={KEYS} filter_bytes={bytes} wasted_per_1000={:.1}",
            1000.0 * wasted as f64 / KEYS as f64
        );
    }
    Ok(())
}
