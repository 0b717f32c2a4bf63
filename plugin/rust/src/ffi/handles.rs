//! Gets the C handle out of a struct of the `rocksdb` crate.
//!
//! That crate keeps its handles in private fields, and Rust does not fix a
//! field's position. Release 0.25 can give out two of the three handles that
//! aleph needs, and 0.24 none. So the position is measured, once for each type:
//! memory of the struct's size is filled with pointers to different decoy
//! handles, and a method that uses only the handle is called on it. The decoy
//! that the call reaches shows which word is the handle.
//!
//! That is sound only while those methods use no other field. It holds for the
//! releases that Cargo.toml accepts, so read them again before widening its range.

use std::ffi::c_void;
use std::ptr;
use std::sync::OnceLock;

use librocksdb_sys::{self as sys, rocksdb_options_t, rocksdb_readoptions_t, rocksdb_t};
use rocksdb::{
    DBAccess, DBWithThreadMode, MultiThreaded, OptimisticTransactionDB, Options, ReadOptions,
    SingleThreaded, TransactionDB,
};

use crate::{Database, Error};

/// A value that marks a decoy. It differs from the defaults of the two options used below.
const MARK: u8 = 77;

unsafe extern "C" {
    fn aleph_rust_create_decoy() -> *mut c_void;
    fn aleph_rust_decoy_was_asked(decoy: *mut c_void) -> bool;
    fn aleph_rust_destroy_decoy(decoy: *mut c_void);
}

/// A struct that holds a `*mut H`.
///
/// # Safety
///
/// `word` must return the position of that pointer in the struct, or `None`.
pub unsafe trait HasHandle<H>: Sized {
    /// The handle's position, counted in pointers.
    fn word() -> Option<usize>;

    /// The handle, which is valid for as long as `self` is.
    fn handle(&self) -> Result<*mut H, Error> {
        let word = Self::word().ok_or_else(|| {
            let name = std::any::type_name::<Self>();
            Error(format!("aleph cannot find the C handle in {name}"))
        })?;
        // SAFETY: this trait's promise.
        Ok(unsafe { *ptr::from_ref(self).cast::<*mut H>().add(word) })
    }
}

/// Returns the position of the decoy that `call` reaches.
///
/// # Safety
///
/// `call` must use no field of its argument but the handle, and do only what a
/// decoy supports. The other three must make, test and free a decoy.
unsafe fn measure<T, H>(
    create: unsafe extern "C" fn() -> *mut H,
    call: impl FnOnce(&mut T),
    was_reached: impl Fn(*mut H) -> bool,
    destroy: unsafe extern "C" fn(*mut H),
) -> Option<usize> {
    const { assert!(align_of::<T>() == align_of::<*mut H>()) };
    let words = size_of::<T>() / size_of::<*mut H>();
    // SAFETY: the vector has the size and alignment of a `T`, and no `T` is
    // dropped. The rest is the caller's promise.
    unsafe {
        let mut decoys: Vec<*mut H> = (0..words).map(|_| create()).collect();
        let mut word = None;
        if !decoys.contains(&ptr::null_mut()) {
            call(&mut *decoys.as_mut_ptr().cast::<T>());
            word = decoys.iter().position(|&decoy| was_reached(decoy));
        }
        decoys.into_iter().for_each(|decoy| destroy(decoy));
        word
    }
}

// SAFETY: the word is measured.
unsafe impl HasHandle<rocksdb_options_t> for Options {
    fn word() -> Option<usize> {
        static WORD: OnceLock<Option<usize>> = OnceLock::new();
        // SAFETY: the decoys are real options, and the setter only passes its handle on.
        *WORD.get_or_init(|| unsafe {
            measure(
                sys::rocksdb_options_create,
                |options: &mut Self| options.set_max_open_files(MARK.into()),
                |decoy| sys::rocksdb_options_get_max_open_files(decoy) == MARK.into(),
                sys::rocksdb_options_destroy,
            )
        })
    }
}

// SAFETY: the word is measured.
unsafe impl HasHandle<rocksdb_readoptions_t> for ReadOptions {
    fn word() -> Option<usize> {
        static WORD: OnceLock<Option<usize>> = OnceLock::new();
        // SAFETY: the decoys are real options, and the setter only passes its handle on.
        *WORD.get_or_init(|| unsafe {
            measure(
                sys::rocksdb_readoptions_create,
                |options: &mut Self| options.set_readahead_size(MARK.into()),
                |decoy| sys::rocksdb_readoptions_get_readahead_size(decoy) == MARK.into(),
                sys::rocksdb_readoptions_destroy,
            )
        })
    }
}

/// A `TransactionDB` has a `rocksdb_transactiondb_t`. aleph uses only a handle's
/// first member, which is a pointer to the database in both kinds.
macro_rules! databases {
    ($($database:ty),*) => {$(
        impl Database for $database {}

        // SAFETY: the word is measured.
        unsafe impl HasHandle<rocksdb_t> for $database {
            fn word() -> Option<usize> {
                static WORD: OnceLock<Option<usize>> = OnceLock::new();
                // SAFETY: the two methods only pass the handle on, and a decoy
                // supports both.
                *WORD.get_or_init(|| unsafe {
                    measure(
                        aleph_rust_create_decoy,
                        |db: &mut Self| db.release_snapshot(db.create_snapshot()),
                        |decoy| aleph_rust_decoy_was_asked(decoy),
                        aleph_rust_destroy_decoy,
                    )
                })
            }
        }
    )*};
}

databases!(
    DBWithThreadMode<SingleThreaded>,
    DBWithThreadMode<MultiThreaded>,
    OptimisticTransactionDB<SingleThreaded>,
    OptimisticTransactionDB<MultiThreaded>,
    TransactionDB<SingleThreaded>,
    TransactionDB<MultiThreaded>
);
