//! The names of all cases, asked of each `deqp-vk` once and then kept on disk.
//!
//! A line of the file is the number of bytes shared with the name before, a space, and the rest of the name. That
//! makes three million names about a fifth of the size.

use std::{
    env,
    fs::{self, File},
    io::{BufRead, BufReader, BufWriter, Write},
    path::{Path, PathBuf},
    process::Stdio,
    time::UNIX_EPOCH,
};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

use crate::{case::PACKAGE, deqp::Deqp};

pub struct Catalog(PathBuf);

impl Catalog {
    pub fn open(deqp: &Deqp) -> Result<Self> {
        let directory = env::var_os("XDG_CACHE_HOME")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
            .or_else(|| Some(env::home_dir()?.join(".cache")))
            .context("set XDG_CACHE_HOME or HOME, for the cache of case names")?
            .join("tachylite-cts");
        let metadata = deqp.program.metadata()?;
        let path = directory.join(format!(
            "{:08x}-{:x}-{:x}.cases",
            crc32fast::hash(deqp.program.as_os_str().as_encoded_bytes()),
            metadata.len(),
            metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos(),
        ));
        if !path.exists() {
            eprintln!("Listing the cases of {}. This is done once, and can take minutes.", deqp.program.display());
            fs::create_dir_all(&directory).with_context(|| format!("cannot create {}", directory.display()))?;
            // The list gets its name only when complete, so an interrupted run leaves no short one.
            let file = NamedTempFile::new_in(&directory)?;
            list_cases(deqp, file.as_file())?;
            file.persist(&path)?;
        }
        Ok(Self(path))
    }

    /// Visits each name, in the order in which the CTS runs them.
    pub fn for_each(&self, mut visit: impl FnMut(&str)) -> Result<()> {
        let mut name = String::new();
        for line in BufReader::new(File::open(&self.0)?).lines() {
            let line = line?;
            let (shared, rest) = line
                .split_once(' ')
                .and_then(|(shared, rest)| Some((shared.parse().ok()?, rest)))
                .filter(|&(shared, _)| name.is_char_boundary(shared))
                .with_context(|| damaged(&self.0))?;
            name.truncate(shared);
            name.push_str(rest);
            visit(&name);
        }
        Ok(())
    }
}

fn damaged(path: &Path) -> String {
    format!("the cache {} is damaged; delete it", path.display())
}

fn list_cases(deqp: &Deqp, file: &File) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let mut child = deqp
        .command(scratch.path())
        .arg("--deqp-runmode=stdout-caselist")
        .stdout(Stdio::piped())
        .spawn()
        .with_context(|| format!("cannot start {}", deqp.program.display()))?;
    let mut out = BufWriter::new(file);
    let mut previous = String::new();
    for line in BufReader::new(child.stdout.take().context("deqp-vk has no output")?).lines() {
        let line = line?;
        let Some(name) = line.strip_prefix("TEST: ").filter(|name| name.starts_with(PACKAGE)) else { continue };
        let shared = name.bytes().zip(previous.bytes()).take_while(|(a, b)| a == b && a.is_ascii()).count();
        writeln!(out, "{shared} {}", &name[shared..])?;
        name.clone_into(&mut previous);
    }
    let status = child.wait()?;
    ensure!(status.success(), "{} failed to list its cases ({status})", deqp.program.display());
    ensure!(!previous.is_empty(), "{} listed no Vulkan cases; is it deqp-vk?", deqp.program.display());
    Ok(out.flush()?)
}
