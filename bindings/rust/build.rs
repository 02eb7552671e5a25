//! Links the installed Lapse's static client, so that a program needs no run path.

use std::process::{Command, Stdio};

fn main() {
    println!("cargo:rerun-if-env-changed=PKG_CONFIG_PATH");
    if std::env::var_os("CARGO_FEATURE_ENABLE").is_none() {
        return;
    }
    let folder = ask_pkg_config(&["--variable=libdir"]);
    println!("cargo:rerun-if-changed={folder}/liblapse.a");
    println!("cargo:rustc-link-search=native={folder}");
    for flag in ask_pkg_config(&["--static", "--libs-only-l"]).split_whitespace() {
        let kind = if flag == "-llapse" { "static=" } else { "" };
        println!("cargo:rustc-link-lib={kind}{}", &flag[2..]);
    }
}

fn ask_pkg_config(flags: &[&str]) -> String {
    let mut command = Command::new("pkg-config");
    command.args(flags).arg("lapse").stderr(Stdio::inherit());
    match command.output() {
        Ok(answer) if answer.status.success() => {
            String::from_utf8_lossy(&answer.stdout).trim().to_owned()
        }
        _ => {
            panic!("install Lapse and pkg-config, and add Lapse's lib/pkgconfig to PKG_CONFIG_PATH")
        }
    }
}
