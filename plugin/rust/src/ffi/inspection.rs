//! Calls `aleph_inspect()`, and copies its result. The structs are those of
//! `<aleph/inspect.h>`.

use std::ffi::{c_char, c_int};

use librocksdb_sys::{rocksdb_column_family_handle_t, rocksdb_free, rocksdb_t};
use rocksdb::AsColumnFamilyRef;

use super::{Errors, array, checked, copy_text};
use crate::{Database, Error, Family, Inspection, Level, MemTableStats};

#[repr(C)]
struct CFamily {
    name: *const c_char,
    filter_policy: *const c_char,
    memtable_factory: *const c_char,
    memtable: MemTableStats,
}

#[repr(C)]
struct CLevel {
    family: *const c_char,
    level: c_int,
    filter: *const c_char,
    files: u64,
    matching_everything: u64,
    keys: u64,
    bytes: u64,
    rate: f64,
}

#[repr(C)]
struct CInspection {
    families: *const CFamily,
    family_count: usize,
    levels: *const CLevel,
    level_count: usize,
    text: *const c_char,
}

unsafe extern "C" {
    fn aleph_inspect(
        db: *mut rocksdb_t,
        handles: *const *mut rocksdb_column_family_handle_t,
        handle_count: usize,
        errors: Errors,
    ) -> *mut CInspection;
}

pub fn inspect(
    db: &impl Database,
    families: &[&dyn AsColumnFamilyRef],
) -> Result<Inspection, Error> {
    let db = db.handle()?;
    let handles: Vec<_> = families.iter().map(|family| family.inner()).collect();
    // SAFETY: the database and the families are borrowed. Without an error the
    // result is one allocation, which holds all that it points to.
    unsafe {
        let raw = checked(|errors| aleph_inspect(db, handles.as_ptr(), handles.len(), errors))?;
        let families = array((*raw).families, (*raw).family_count)
            .iter()
            .map(|family| {
                let memtable_factory = copy_text(family.memtable_factory);
                Family {
                    name: copy_text(family.name),
                    filter_policy: copy_text(family.filter_policy),
                    memtable: (memtable_factory == "alephmemtable").then_some(family.memtable),
                    memtable_factory,
                }
            });
        let levels = array((*raw).levels, (*raw).level_count)
            .iter()
            .map(|level| Level {
                family: copy_text(level.family),
                level: level.level,
                filter: copy_text(level.filter),
                files: level.files,
                matching_everything: level.matching_everything,
                keys: level.keys,
                bytes: level.bytes,
                rate: level.rate,
            });
        let inspection = Inspection {
            families: families.collect(),
            levels: levels.collect(),
            text: copy_text((*raw).text),
        };
        rocksdb_free(raw.cast());
        Ok(inspection)
    }
}
