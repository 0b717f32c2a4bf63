//! What [`inspect`](crate::inspect) and a [`Scan`](crate::Scan) report.

use std::fmt;

/// The filters of a database. It displays as one line for each element of
/// `families` and `levels`, and one for each unreadable file.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// Sorted by name.
    pub families: Vec<Family>,
    /// Sorted by column family, then level, then filter.
    pub levels: Vec<Level>,
    pub(crate) text: String,
}

impl fmt::Display for Inspection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

/// A column family's current options, which apply to its new files and memtables.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Family {
    /// The column family's name.
    pub name: String,
    /// Such as `"alephfilter"`, `"bloomfilter"` or `"none"`.
    pub filter_policy: String,
    /// Such as `"alephmemtable"` or `"SkipListFactory"`.
    pub memtable_factory: String,
    /// `None` unless the memtable factory is aleph's.
    pub memtable: Option<MemTableStats>,
}

/// The totals of one memtable factory, over all column families that use it.
/// Counts may fall slightly short when threads race.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct MemTableStats {
    /// Point lookups that asked the filter.
    pub lookups: u64,
    /// Those that the filter answered, without a search.
    pub lookups_skipped: u64,
    /// Keys and key prefixes that were added to the filters.
    pub entries: u64,
    /// How often a filter doubled its size.
    pub expansions: u64,
    /// The memory of the filters of the memtables that still exist.
    pub bytes: u64,
    /// Seeks that asked the filter.
    pub seeks: u64,
    /// Those that the filter answered, without a search.
    pub seeks_skipped: u64,
}

/// The SST files of one column family and level that have the same kind of filter.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Level {
    /// The column family's name.
    pub family: String,
    /// The LSM level.
    pub level: i32,
    /// Such as `"aleph-compact"`, `"bloom"`, `"none"` or `"scan"`.
    /// `docs/monitoring.md` lists the kinds.
    pub filter: String,
    /// The number of files.
    pub files: u64,
    /// How many of them have no filter, or one that matches every key.
    pub matching_everything: u64,
    /// The keys and key prefixes in their filters.
    pub keys: u64,
    /// The size of their filters.
    pub bytes: u64,
    /// The expected false-positive rate, averaged by file size. NaN if unknown.
    pub rate: f64,
}

/// The SST files that a scan has come to so far.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq)]
#[non_exhaustive]
#[repr(C)]
pub struct ScanStats {
    /// All of them.
    pub files_checked: u64,
    /// Those that it did not have to read.
    pub files_skipped: u64,
}
