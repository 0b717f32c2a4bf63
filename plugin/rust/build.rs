//! Compiles aleph against the RocksDB sources that `librocksdb-sys` compiles.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// What the crate needs beyond the plugin's own sources.
const BRIDGE: [&str; 3] = [
    "plugin/host/backend/lay_over.cc",
    "plugin/host/backend/option_strings.cc",
    "plugin/rust/bridge.cc",
];

fn main() -> Result<(), Box<dyn Error>> {
    if env::var("CARGO_CFG_TARGET_OS")? != "linux" {
        return Err("aleph runs only on Linux".into());
    }
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let rocksdb = Path::new(&env::var("DEP_ROCKSDB_CARGO_MANIFEST_DIR")?).join("rocksdb");

    let makefile = fs::read_to_string(root.join("aleph.mk"))?;
    let sources: Vec<&str> = makefile
        .lines()
        .find_map(|line| line.strip_prefix("aleph_SOURCES = "))
        .ok_or("aleph.mk has no aleph_SOURCES")?
        .split(' ')
        .chain(BRIDGE)
        .collect();
    watch(&root)?;

    let mut build = cc::Build::new();
    // One translation unit for each folder, so that headers are parsed only twice.
    for folder in ["core", "plugin"] {
        let unit = out.join(format!("{folder}.cc"));
        let includes: String = sources
            .iter()
            .filter(|source| source.starts_with(folder))
            .map(|source| format!("#include \"{source}\"\n"))
            .collect();
        fs::write(&unit, includes)?;
        build.file(unit);
    }
    // RocksDB has a copy of xxHash. Its folder cannot go on the include path,
    // because it also has a math.h.
    fs::write(out.join("xxhash.h"), "#include \"util/xxhash.h\"\n")?;
    build.includes([
        out,
        root.join("core/include"),
        root.join("plugin/include"),
        root,
    ]);

    // These two variables make librocksdb-sys use a RocksDB that is already built.
    if let Some(headers) = variable("ROCKSDB_INCLUDE_DIR") {
        build.include(headers);
    } else {
        build.include(rocksdb.join("include"));
        for name in ["ALEPH_IN_TREE", "OS_LINUX", "ROCKSDB_PLATFORM_POSIX"] {
            build.define(name, None);
        }
    }
    if variable("ROCKSDB_LIB_DIR").is_some() {
        // RocksDB's release builds have no RTTI, and aleph derives from their classes.
        build.flag("-fno-rtti");
    }

    build
        .cpp(true)
        .include(rocksdb)
        .define("NDEBUG", None)
        .flag("-std=c++17")
        .flag_if_supported("-std=c++20")
        .flags(["-include", "cstdint", "-fno-semantic-interposition"])
        .warnings(false)
        .try_compile("aleph")?;
    Ok(())
}

/// Reads an environment variable, and has Cargo build again when it changes.
fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}

/// Has Cargo build again when a C++ source changes. This crate's own folder is
/// left out, because Cargo may write its `target` there.
fn watch(root: &Path) -> std::io::Result<()> {
    let mut paths = vec![root.join("aleph.mk"), root.join("core"), "bridge.cc".into()];
    for entry in fs::read_dir(root.join("plugin"))? {
        paths.push(entry?.path());
    }
    for path in paths.iter().filter(|path| !path.ends_with("rust")) {
        println!("cargo::rerun-if-changed={}", path.display());
    }
    Ok(())
}
