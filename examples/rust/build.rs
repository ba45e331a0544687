//! Compiles a bundle. BUNDLE names its folder.
use std::{env, fs, io, path::PathBuf};

fn main() -> io::Result<()> {
    let bundle = PathBuf::from(env::var_os("BUNDLE").unwrap_or("../../generated/bike-l1".into()));
    println!("cargo:rerun-if-env-changed=BUNDLE");
    println!(
        "cargo:rerun-if-changed={}",
        bundle.join("manifest.json").display()
    );

    let mut build = cc::Build::new();
    // MSVC gets the intrinsics, and cannot read the assembly.
    let takes_assembly = !build.get_compiler().is_like_msvc();
    for entry in fs::read_dir(bundle.join("src"))? {
        let path = entry?.path();
        if path
            .extension()
            .is_some_and(|end| end == "c" || (end == "S" && takes_assembly))
        {
            build.file(path);
        }
    }
    build.include(bundle.join("include")).compile("fw_bike_l1");
    Ok(())
}
