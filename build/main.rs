mod course;

use std::hash::{DefaultHasher, Hasher};
use std::path::Path;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=course");
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("course.json"),
        course::compile()?.to_string(),
    )?;

    // This hash tells a page from the workers and stored results of any other build.
    let mut build = DefaultHasher::new();
    for source in ["src", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={source}");
        hash(Path::new(source), &mut build)?;
    }
    println!("cargo::rustc-env=BUILD={:x}", build.finish());
    Ok(())
}

fn hash(path: &Path, into: &mut DefaultHasher) -> Result<()> {
    if path.is_file() {
        into.write(&fs::read(path)?);
        return Ok(());
    }
    let mut inside =
        fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    inside.sort();
    inside.iter().try_for_each(|inner| hash(inner, into))
}
