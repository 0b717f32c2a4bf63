//! aleph's filters for the [`rocksdb`] crate, compiled against that crate's own
//! copy of RocksDB.
//!
//! ```
//! use rocksdb::{DB, Options};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path();
//! let mut options = Options::default();
//! options.create_if_missing(true);
//! aleph_rocksdb::enable(&mut options, "alephfilter:10:auto")?;
//!
//! let db = DB::open(&options, path)?;
//! db.put("key", "value")?;
//! db.flush()?;
//!
//! let report = aleph_rocksdb::inspect(&db, &[])?;
//! assert_eq!(report.families[0].filter_policy, "alephfilter");
//! assert!(report.levels[0].filter.starts_with("aleph"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every function registers aleph with RocksDB, so there is no call to forget.
//! One that fails leaves the options as they were. `docs/options.md`,
//! `docs/memtable.md` and `docs/scans.md` in aleph's repository describe the
//! option strings.

#[allow(unsafe_code)]
mod ffi;
mod report;

use std::fmt;
use std::ops::Range;

use rocksdb::{AsColumnFamilyRef, Direction, Options, ReadOptions};

pub use ffi::Scan;
pub use report::{Family, Inspection, Level, MemTableStats, ScanStats};

/// Why a call failed, in words.
#[derive(Clone, Debug, Eq, PartialEq)]
pub struct Error(String);

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// A `DB`, `TransactionDB` or `OptimisticTransactionDB`, in either thread mode.
/// Other crates cannot implement this trait.
pub trait Database: ffi::HasHandle<librocksdb_sys::rocksdb_t> {}

/// Sets the filter policy of SST files, such as `"alephfilter:10:auto"`, and
/// adds aleph's listener. The other table options and the block cache are kept.
///
/// Call this after `set_block_based_table_factory`, which would replace the
/// policy. If column families have options of their own, call it on each of
/// them, and on the database's options too, because RocksDB takes listeners
/// only from those.
///
/// If the options had no SST filter, the new one filters only `get` and
/// `multi_get`, so that prefix seeks return what they did before. To filter
/// those too, use `"{id=alephfilter;bits_per_key=10;auto_rates=true;prefixes=true}"`.
///
/// # Errors
///
/// - `policy` is not a valid `alephfilter` string.
/// - The options use plain or cuckoo tables.
/// - The options have a custom comparator. A filter would hide a key that such
///   a comparator finds equal to one with different bytes. If yours never does,
///   call this before `set_comparator`.
pub fn enable(options: &mut Options, policy: &str) -> Result<(), Error> {
    ffi::set_policy(options, policy)?;
    ffi::add_listener(options)
}

/// Adds a filter to the memtables. `factory` is `"alephmemtable"`, or a string
/// such as `"{id=alephmemtable;rate=0.001}"`. It wraps the memtable that the
/// options have, so call this after `set_memtable_factory`.
///
/// # Errors
///
/// `factory` is not a valid `alephmemtable` string.
pub fn enable_memtable(options: &mut Options, factory: &str) -> Result<(), Error> {
    ffi::set_memtable(options, factory)
}

/// Gives new SST files the filter that [`scan`] uses, and adds aleph's listener.
/// `factory` is `"alephscan"` or `"{id=alephscan;last_level_bits_per_key=4}"`.
///
/// # Errors
///
/// `factory` is not a valid `alephscan` string.
pub fn enable_scan_filter(options: &mut Options, factory: &str) -> Result<(), Error> {
    ffi::add_scan_filter(options, factory)?;
    ffi::add_listener(options)
}

/// Iterates over the default column family's keys in `range`, and skips the SST
/// files whose scan filter shows that they have none. The results are those of
/// a plain iterator with these bounds. Any bounds in `options` apply as well.
///
/// ```
/// use rocksdb::{DB, Direction, Options, ReadOptions};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path();
/// let mut options = Options::default();
/// options.create_if_missing(true);
/// aleph_rocksdb::enable_scan_filter(&mut options, "alephscan")?;
/// let db = DB::open(&options, path)?;
/// db.put("apple", "1")?;
/// db.put("pear", "2")?;
///
/// let rows = aleph_rocksdb::scan(&db, "a".."b", Direction::Forward, ReadOptions::default())?;
/// let rows = rows.collect::<Result<Vec<_>, _>>()?;
/// assert_eq!(rows.len(), 1);
/// assert_eq!(&*rows[0].0, b"apple");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// A scan cannot outlive its database:
///
/// ```compile_fail,E0505
/// # use rocksdb::{DB, Direction, ReadOptions};
/// # fn example(db: DB) -> Result<(), aleph_rocksdb::Error> {
/// let mut rows = aleph_rocksdb::scan(&db, "a".."b", Direction::Forward, ReadOptions::default())?;
/// drop(db);
/// rows.next();
/// # Ok(())
/// # }
/// ```
///
/// # Errors
///
/// The iterator could not be made. Errors in reading are items of the scan.
pub fn scan<'a>(
    db: &'a impl Database,
    range: Range<impl AsRef<[u8]>>,
    direction: Direction,
    options: ReadOptions,
) -> Result<Scan<'a>, Error> {
    let range = range.start.as_ref()..range.end.as_ref();
    Scan::new(db, None, range, direction, options)
}

/// The same as [`scan`], for any column family.
///
/// # Errors
///
/// As for [`scan`].
pub fn scan_cf<'a>(
    db: &'a impl Database,
    family: &'a impl AsColumnFamilyRef,
    range: Range<impl AsRef<[u8]>>,
    direction: Direction,
    options: ReadOptions,
) -> Result<Scan<'a>, Error> {
    let range = range.start.as_ref()..range.end.as_ref();
    Scan::new(db, Some(family), range, direction, options)
}

/// Reports the filters in the SST files of every column family. It also reports
/// the options and memtable statistics of the default column family and of
/// `families`. It reads each file's filter and index from disk.
///
/// # Errors
///
/// Memory ran out, or aleph cannot run under this RocksDB. A file that cannot
/// be read is no error, and is reported as `"unreadable"`.
pub fn inspect(
    db: &impl Database,
    families: &[&dyn AsColumnFamilyRef],
) -> Result<Inspection, Error> {
    ffi::inspect(db, families)
}
