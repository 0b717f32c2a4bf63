//! Tests the Rust crate through its public functions, against a real database.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::Path;

use aleph_rocksdb::{
    Database, enable, enable_memtable, enable_scan_filter, inspect, scan, scan_cf,
};
use rocksdb::{
    BlockBasedOptions, Cache, ColumnFamilyDescriptor, DB, DBWithThreadMode, Direction,
    IteratorMode, MemtableFactory, MultiThreaded, OptimisticTransactionDB, Options,
    PlainTableFactoryOptions, ReadOptions, SingleThreaded, SliceTransform, TransactionDB,
    TransactionDBOptions,
};
use tempfile::tempdir;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;
type Enabler = fn(&mut Options, &str) -> Result<(), aleph_rocksdb::Error>;
type Rows = Vec<(Box<[u8]>, Box<[u8]>)>;

const KEYS: u32 = 4000;

fn creating() -> Options {
    let mut options = Options::default();
    options.create_if_missing(true);
    options.create_missing_column_families(true);
    options.set_disable_auto_compactions(true);
    options
}

fn key(number: u32) -> String {
    format!("{number:08}")
}

/// Writes the even keys to one SST file.
fn fill(db: &DB) -> Outcome {
    for number in (0..KEYS).step_by(2) {
        db.put(key(number), key(number))?;
    }
    Ok(db.flush()?)
}

fn expect_even_keys(db: &DB) -> Outcome {
    for number in 0..KEYS {
        let expected = (number % 2 == 0).then(|| key(number).into_bytes());
        assert_eq!(db.get(key(number))?, expected, "key {number}");
    }
    Ok(())
}

/// The text of the database's newest OPTIONS file.
fn saved_options(folder: &Path) -> Outcome<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        files.push(entry?.file_name().to_string_lossy().into_owned());
    }
    let newest = files
        .iter()
        .filter(|name| name.starts_with("OPTIONS-"))
        .max();
    Ok(fs::read_to_string(
        folder.join(newest.ok_or("no OPTIONS file")?),
    )?)
}

fn ticker(options: &Options, name: &str) -> Outcome<u64> {
    let text = options.get_statistics().ok_or("no statistics")?;
    let start = format!("{name} COUNT : ");
    let count = text.lines().find_map(|line| line.strip_prefix(&start));
    Ok(count.ok_or("no such ticker")?.parse()?)
}

#[test]
fn files_are_filtered_before_and_after_a_reopen() -> Outcome {
    for (policy, filter) in [
        ("alephfilter:10", "aleph-quotient"),
        ("alephfilter:10:auto", "aleph-compact"),
        (
            "{id=alephfilter;bits_per_key=12;layout=compact}",
            "aleph-compact",
        ),
        ("id=alephfilter;auto_rates=true;layout=ribbon", "ribbon"),
    ] {
        let folder = tempdir()?;
        for reopened in [false, true] {
            let mut options = creating();
            options.enable_statistics();
            enable(&mut options, policy)?;
            let db = DB::open(&options, &folder)?;
            if !reopened {
                fill(&db)?;
            }
            expect_even_keys(&db)?;
            assert!(ticker(&options, "rocksdb.bloom.filter.useful")? > u64::from(KEYS) * 45 / 100);
            let report = inspect(&db, &[])?;
            let [level] = &report.levels[..] else {
                panic!("{report}")
            };
            assert_eq!(
                (&*level.family, level.level, &*level.filter),
                ("default", 0, filter)
            );
            assert_eq!((level.files, level.matching_everything), (1, 0));
            assert_eq!(level.keys, u64::from(KEYS / 2));
            assert!(level.bytes > level.keys / 2 && level.rate > 0.0 && level.rate < 0.05);
            assert!(
                report
                    .to_string()
                    .contains(&format!("filter={filter} files=1"))
            );
        }
    }
    Ok(())
}

#[test]
fn table_options_and_the_block_cache_are_kept() -> Outcome {
    let cache = Cache::new_lru_cache(8 << 20);
    let mut table = BlockBasedOptions::default();
    table.set_block_cache(&cache);
    table.set_block_size(12345);
    table.set_bloom_filter(10.0, false);
    let mut options = creating();
    options.set_block_based_table_factory(&table);
    let copy = options.clone();
    enable(&mut options, "alephfilter:10")?;
    enable(&mut options, "alephfilter:10:auto")?;

    let folder = tempdir()?;
    let db = DB::open(&options, &folder)?;
    fill(&db)?;
    let before = cache.get_usage();
    expect_even_keys(&db)?;
    assert!(cache.get_usage() > before + 12345);
    let saved = saved_options(folder.path())?;
    assert!(saved.contains("block_size=12345"));
    assert_eq!(saved.matches("alephlistener").count(), 1);

    // A clone shares its table factory, which must not have been changed in place.
    let other = tempdir()?;
    let report = inspect(&DB::open(&copy, &other)?, &[])?;
    assert_eq!(report.families[0].filter_policy, "bloomfilter");
    Ok(())
}

#[test]
fn a_bad_string_is_an_error_and_changes_nothing() -> Outcome {
    let cases: [(Enabler, &str, &str); 14] = [
        (enable, "", "expected alephfilter"),
        (enable, "bloomfilter:10", "expected alephfilter"),
        (enable, "nonsense", "nonsense"),
        (enable, "alephfilter:ten", "ten"),
        (enable, "{id=alephfilter;colour=red}", "colour"),
        (enable, "alephfilter:10;block_size=1", "block_size"),
        (enable, "alephfilter\0:10", "NUL"),
        (enable_memtable, "skip_list", "expected alephmemtable"),
        (enable_memtable, "", "alephmemtable"),
        (enable_memtable, "{id=alephmemtable;rate=2}", "rate"),
        (enable_scan_filter, "", "names no"),
        (enable_scan_filter, "alephscann", "alephscann"),
        (
            enable_scan_filter,
            "{id=alephscan;last_level_bits_per_key=-1}",
            "last_level_bits_per_key",
        ),
        (enable_scan_filter, "{id=alephscan;colour=red}", "colour"),
    ];
    let mut options = creating();
    for (enabler, text, cause) in cases {
        let error = enabler(&mut options, text).expect_err(text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
    let folder = tempdir()?;
    DB::open(&options, &folder)?;
    assert!(!saved_options(folder.path())?.contains("aleph"));
    Ok(())
}

#[test]
fn a_comparator_that_could_hide_keys_is_refused() -> Outcome {
    let mut options = creating();
    let ignoring_case = |a: &[u8], b: &[u8]| a.to_ascii_lowercase().cmp(&b.to_ascii_lowercase());
    options.set_comparator("ignoring_case", Box::new(ignoring_case));
    let error = enable(&mut options, "alephfilter:10").unwrap_err();
    assert!(error.to_string().contains("ignoring_case"), "{error}");

    // The memtable turns its filter off instead. The comparator must stay alive.
    enable_memtable(&mut options, "alephmemtable")?;
    let folder = tempdir()?;
    let db = DB::open(&options, &folder)?;
    drop(options);
    db.put("Key", "1")?;
    assert!(db.get("kEY")?.is_some());
    Ok(())
}

#[test]
fn a_comparator_set_afterwards_is_filtered() -> Outcome {
    let mut options = creating();
    enable(&mut options, "alephfilter:10")?;
    options.set_comparator("reversed", Box::new(|a, b| b.cmp(a)));
    let folder = tempdir()?;
    let db = DB::open(&options, &folder)?;
    fill(&db)?;
    expect_even_keys(&db)?;
    assert_eq!(inspect(&db, &[])?.levels[0].filter, "aleph-quotient");
    Ok(())
}

#[test]
fn plain_tables_are_refused() {
    let mut options = creating();
    options.set_plain_table_factory(&PlainTableFactoryOptions {
        user_key_length: 0,
        bloom_bits_per_key: 10,
        hash_table_ratio: 0.75,
        index_sparseness: 16,
        huge_page_tlb_size: 0,
        encoding_type: Default::default(),
        full_scan_mode: false,
        store_index_in_file: false,
    });
    let error = enable(&mut options, "alephfilter:10").unwrap_err();
    assert!(error.to_string().contains("BlockBasedTable"), "{error}");
}

#[test]
fn seeks_are_filtered_only_if_they_were_or_it_is_asked() -> Outcome {
    let rows_after_an_absent_prefix = |bloom: bool, policy: Option<&str>| -> Outcome<usize> {
        let mut options = creating();
        if bloom {
            let mut table = BlockBasedOptions::default();
            table.set_bloom_filter(20.0, false);
            options.set_block_based_table_factory(&table);
        }
        if let Some(policy) = policy {
            enable(&mut options, policy)?;
        }
        options.set_prefix_extractor(SliceTransform::create_fixed_prefix(2));
        let folder = tempdir()?;
        let db = DB::open(&options, &folder)?;
        db.put("aa1", "")?;
        db.put("cc1", "")?;
        db.flush()?;
        Ok(db
            .iterator(IteratorMode::From(b"bb1", Direction::Forward))
            .count())
    };
    assert_eq!(rows_after_an_absent_prefix(false, None)?, 1);
    assert_eq!(
        rows_after_an_absent_prefix(false, Some("alephfilter:20"))?,
        1
    );
    let asked = "{id=alephfilter;bits_per_key=20;prefixes=true}";
    assert_eq!(rows_after_an_absent_prefix(false, Some(asked))?, 0);
    assert_eq!(rows_after_an_absent_prefix(true, None)?, 0);
    assert_eq!(
        rows_after_an_absent_prefix(true, Some("alephfilter:20"))?,
        0
    );
    Ok(())
}

#[test]
fn the_memtable_wraps_the_programs_own_and_skips_lookups() -> Outcome {
    let mut options = creating();
    options.set_allow_concurrent_memtable_write(false);
    options.set_memtable_factory(MemtableFactory::Vector);
    enable_memtable(&mut options, "alephmemtable")?;
    let folder = tempdir()?;
    let db = DB::open(&options, &folder)?;
    for number in (0..200).step_by(2) {
        db.put(key(number), "")?;
    }
    for number in 0..200 {
        assert_eq!(db.get(key(number))?.is_some(), number % 2 == 0);
    }
    assert!(saved_options(folder.path())?.contains("VectorRepFactory"));
    db.flush()?;
    let stats = inspect(&db, &[])?.families[0]
        .memtable
        .ok_or("not aleph's memtable")?;
    assert_eq!((stats.lookups, stats.entries, stats.seeks), (200, 100, 0));
    assert!((90..=100).contains(&stats.lookups_skipped), "{stats:?}");
    Ok(())
}

#[test]
fn column_families_have_their_own_filters() -> Outcome {
    let mut options = creating();
    enable(&mut options, "alephfilter:10:auto")?;
    enable_scan_filter(&mut options, "alephscan")?;
    let families = [
        ColumnFamilyDescriptor::new("filtered", options.clone()),
        ColumnFamilyDescriptor::new("plain", creating()),
    ];
    let folder = tempdir()?;
    let db = DBWithThreadMode::<MultiThreaded>::open_cf_descriptors(&options, &folder, families)?;
    let filtered = db.cf_handle("filtered").ok_or("no handle")?;
    let plain = db.cf_handle("plain").ok_or("no handle")?;
    for (family, value) in [(&filtered, "1"), (&plain, "2")] {
        db.put_cf(family, "key", value)?;
        db.flush_cf(family)?;
        let rows = scan_cf(
            &db,
            family,
            "a".."z",
            Direction::Forward,
            ReadOptions::default(),
        )?;
        let rows = rows.collect::<Result<Rows, _>>()?;
        assert_eq!(
            rows,
            [(Box::from(*b"key") as Box<[u8]>, value.as_bytes().into())]
        );
    }

    let report = inspect(&db, &[&filtered, &plain])?;
    let policies = report
        .families
        .iter()
        .map(|one| (&*one.name, &*one.filter_policy));
    let expected = [
        ("default", "none"),
        ("filtered", "alephfilter"),
        ("plain", "none"),
    ];
    assert_eq!(policies.collect::<Vec<_>>(), expected);
    assert!(report.families.iter().all(|one| one.memtable.is_none()));
    let has = |family, filter: &str| {
        report
            .levels
            .iter()
            .any(|one| one.family == family && one.filter.starts_with(filter))
    };
    assert!(has("filtered", "aleph-") && has("filtered", "scan") && has("plain", "none"));
    Ok(())
}

#[test]
fn every_kind_of_database_can_be_inspected_and_scanned() -> Outcome {
    fn check(db: &impl Database) -> Outcome {
        assert_eq!(inspect(db, &[])?.families[0].filter_policy, "alephfilter");
        let rows = scan(
            db,
            key(10)..key(20),
            Direction::Forward,
            ReadOptions::default(),
        )?;
        assert_eq!(rows.count(), 5);
        Ok(())
    }
    let mut options = creating();
    enable(&mut options, "alephfilter:10")?;
    let folder = tempdir()?;
    fill(&DB::open(&options, &folder)?)?;
    let locks = TransactionDBOptions::default();
    check(&DBWithThreadMode::<SingleThreaded>::open(
        &options, &folder,
    )?)?;
    check(&DBWithThreadMode::<MultiThreaded>::open_for_read_only(
        &options, &folder, false,
    )?)?;
    check(&OptimisticTransactionDB::<SingleThreaded>::open(
        &options, &folder,
    )?)?;
    check(&OptimisticTransactionDB::<MultiThreaded>::open(
        &options, &folder,
    )?)?;
    check(&TransactionDB::<SingleThreaded>::open(
        &options, &locks, &folder,
    )?)?;
    check(&TransactionDB::<MultiThreaded>::open(
        &options, &locks, &folder,
    )?)
}

#[test]
fn scans_agree_with_a_map_and_skip_files() -> Outcome {
    const SPACE: u32 = 1_000_000;
    let mut state = 1_u64;
    let mut random = move |limit: u32| {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as u32 % limit
    };
    let mut options = creating();
    enable_scan_filter(&mut options, "{id=alephscan;last_level_bits_per_key=32}")?;
    let folder = tempdir()?;
    let db = DB::open(&options, &folder)?;
    let mut map = BTreeMap::new();
    for file in 0..4 {
        for _ in 0..1000 {
            let (key, value) = (key(random(SPACE)), "v".repeat(file));
            db.put(&key, &value)?;
            map.insert(key, value);
        }
        let gone = map
            .keys()
            .nth(random(1000) as usize)
            .ok_or("too few keys")?
            .clone();
        db.delete(&gone)?;
        map.remove(&gone);
        db.flush()?;
    }
    let snapshot = db.snapshot();
    db.put(key(SPACE / 2), "after the snapshot")?;

    let (mut checked, mut skipped) = (0, 0);
    for round in 0..2000 {
        let begin = if round == 0 { SPACE / 2 } else { random(SPACE) };
        let range = key(begin)..key(begin + 1 + random(400));
        let rows = map.range(range.clone());
        let mut expected: Rows = rows
            .map(|(k, v)| (k.as_bytes().into(), v.as_bytes().into()))
            .collect();
        let direction = if round % 2 == 0 {
            Direction::Forward
        } else {
            expected.reverse();
            Direction::Reverse
        };
        let mut read = ReadOptions::default();
        read.set_snapshot(&snapshot);
        let mut rows = scan(&db, range, direction, read)?;
        assert_eq!(rows.by_ref().collect::<Result<Rows, _>>()?, expected);
        assert!(rows.next().is_none());
        checked += rows.stats().files_checked;
        skipped += rows.stats().files_skipped;
    }
    assert!(
        checked > 7000 && skipped > checked / 2,
        "{skipped} of {checked}"
    );
    Ok(())
}

#[test]
fn a_scan_keeps_to_both_ranges_and_reports_a_failed_read() -> Outcome {
    let mut options = creating();
    enable_scan_filter(&mut options, "alephscan")?;
    let folder = tempdir()?;
    let db = DB::open(&options, &folder)?;
    fill(&db)?;
    let open = |range, read| scan(&db, range, Direction::Forward, read);

    let mut uncached = ReadOptions::default();
    uncached.set_read_tier(rocksdb::ReadTier::BlockCache);
    let mut failing = open(key(0)..key(9), uncached)?;
    let error = failing.next().ok_or("no item")?.unwrap_err();
    assert!(error.to_string().contains("incomplete"), "{error}");
    assert!(failing.next().is_none());

    let mut bounded = ReadOptions::default();
    bounded.set_iterate_range(key(10)..key(30));
    assert_eq!(open(key(20)..key(40), bounded)?.count(), 5);
    assert_eq!(open(key(40)..key(20), ReadOptions::default())?.count(), 0);
    assert_eq!(
        open(String::new()..key(3), ReadOptions::default())?.count(),
        2
    );
    Ok(())
}
