//! An iterator around `aleph_create_scan()`.

use std::cell::Cell;
use std::ffi::c_char;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

use librocksdb_sys::{self as sys, rocksdb_iterator_t};
use rocksdb::{AsColumnFamilyRef, Direction, ReadOptions};

use super::{Errors, HasHandle, array, checked};
use crate::{Database, Error, ScanStats};

unsafe extern "C" {
    fn aleph_create_scan(
        db: *mut sys::rocksdb_t,
        options: *const sys::rocksdb_readoptions_t,
        family: *mut sys::rocksdb_column_family_handle_t,
        begin: *const c_char,
        begin_size: usize,
        end: *const c_char,
        end_size: usize,
        stats: *mut ScanStats,
        errors: Errors,
    ) -> *mut rocksdb_iterator_t;
}

enum Position {
    BeforeFirst,
    OnRow,
    Ended,
}

/// The keys and values in a range, from [`scan`](crate::scan). It ends after
/// the first error.
pub struct Scan<'a> {
    iterator: *mut rocksdb_iterator_t,
    direction: Direction,
    position: Position,
    /// The iterator writes here. This is not a `Box`, because moving one would
    /// invalidate the iterator's pointer to its contents.
    stats: Rc<Cell<ScanStats>>,
    /// The iterator may point to timestamps that these options own.
    _options: ReadOptions,
    _database: PhantomData<&'a ()>,
}

// SAFETY: a RocksDB iterator may move between threads, and `stats` is never cloned.
unsafe impl Send for Scan<'_> {}

impl<'a> Scan<'a> {
    pub(crate) fn new(
        db: &'a impl Database,
        family: Option<&'a dyn AsColumnFamilyRef>,
        Range { start, end }: Range<&[u8]>,
        direction: Direction,
        options: ReadOptions,
    ) -> Result<Self, Error> {
        let (db, read_options) = (db.handle()?, options.handle()?);
        let stats = Rc::<Cell<ScanStats>>::default();
        // SAFETY: the bounds are copied, and the scan borrows or owns the rest.
        let iterator = checked(|errors| unsafe {
            aleph_create_scan(
                db,
                read_options,
                family.map_or(ptr::null_mut(), AsColumnFamilyRef::inner),
                start.as_ptr().cast(),
                start.len(),
                end.as_ptr().cast(),
                end.len(),
                stats.as_ptr(),
                errors,
            )
        })?;
        Ok(Self {
            iterator,
            direction,
            position: Position::BeforeFirst,
            stats,
            _options: options,
            _database: PhantomData,
        })
    }

    /// How many SST files the scan has come to, and how many it has skipped.
    pub fn stats(&self) -> ScanStats {
        self.stats.get()
    }
}

impl Iterator for Scan<'_> {
    type Item = Result<(Box<[u8]>, Box<[u8]>), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let step = match (&self.position, self.direction) {
            (Position::BeforeFirst, Direction::Forward) => sys::rocksdb_iter_seek_to_first,
            (Position::BeforeFirst, Direction::Reverse) => sys::rocksdb_iter_seek_to_last,
            (Position::OnRow, Direction::Forward) => sys::rocksdb_iter_next,
            (Position::OnRow, Direction::Reverse) => sys::rocksdb_iter_prev,
            (Position::Ended, _) => return None,
        };
        // SAFETY: the iterator is stepped and read only while it is on a row,
        // and the row is copied before the next step.
        unsafe {
            step(self.iterator);
            if sys::rocksdb_iter_valid(self.iterator) == 0 {
                self.position = Position::Ended;
                let status = checked(|errors| sys::rocksdb_iter_get_error(self.iterator, errors));
                return status.err().map(Err);
            }
            self.position = Position::OnRow;
            let [key, value] = [sys::rocksdb_iter_key, sys::rocksdb_iter_value].map(|read| {
                let mut size = 0;
                let bytes = read(self.iterator, &raw mut size);
                Box::from(array(bytes.cast::<u8>(), size))
            });
            Some(Ok((key, value)))
        }
    }
}

impl FusedIterator for Scan<'_> {}

impl Drop for Scan<'_> {
    fn drop(&mut self) {
        // SAFETY: the scan owns the iterator, and the fields that it points to
        // are dropped after this.
        unsafe { sys::rocksdb_iter_destroy(self.iterator) }
    }
}
