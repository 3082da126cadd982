//! Reading inputs, and writing outputs so that a failure leaves the old file as it was.

use anyhow::{Context, Result, bail, ensure};
use std::{
    env, fs,
    io::{self, Read, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};
use tachylite_kit::Picture;
use tempfile::NamedTempFile;

/// A shell leaves the `~` of `0=~/file` and `--output=~/file` alone.
fn expand_home(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().zip(env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|found| extensions.iter().any(|wanted| found.eq_ignore_ascii_case(wanted)))
}

/// Whether the name says that the file holds numbers as text.
pub fn is_text(path: &Path) -> bool {
    has_extension(path, &["txt", "csv", "tsv", "json"])
}

/// `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(expand_home(path))?) };
        let (mut bytes, limit) = (Vec::new(), crate::numbers::MAX_BYTES);
        source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= limit, "it has more than {limit} bytes");
        ensure!(!bytes.is_empty(), "it is empty");
        Ok(bytes)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

pub fn png(picture: &Picture) -> Result<Vec<u8>> {
    let mut bytes = io::Cursor::new(Vec::new());
    picture.write_to(&mut bytes, image::ImageFormat::Png)?;
    Ok(bytes.into_inner())
}

/// A file to write once the work is done. `-` is standard output.
pub struct Output(PathBuf);

/// Bytes that are one step from their place.
enum Staged<'a> {
    File(NamedTempFile, PathBuf),
    Stream(Box<dyn Write>, &'a [u8]),
}

impl Output {
    /// Fails now if it is plain that writing will.
    pub fn new(path: &Path) -> Result<Output> {
        let output = Output(expand_home(path));
        if !output.is_stream() {
            output.stage(&[]).with_context(|| output.failure())?;
        }
        Ok(output)
    }

    pub fn png(path: &Path) -> Result<Output> {
        let is_other = has_extension(path, &["jpg", "jpeg", "bmp", "gif", "webp", "tga", "tif", "tiff", "exr", "ppm"]);
        ensure!(!is_other, "cannot write {}: pictures are written as PNG, so end the name with .png", path.display());
        let is_source = has_extension(path, &["spv", "frag", "glsl", "hlsl", "slang"]);
        ensure!(!is_source, "cannot write {}: that is a shader's name, and the output is a PNG", path.display());
        Output::new(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Pipes and devices cannot be replaced, and neither may the file behind `/dev/stdout`.
    fn is_stream(&self) -> bool {
        self.is_standard() || fs::metadata(&self.0).is_ok_and(|found| !found.is_file() && !found.is_dir())
    }

    fn is_standard(&self) -> bool {
        self.0 == Path::new("-") || self.0 == Path::new("/dev/stdout")
    }

    fn failure(&self) -> String {
        format!("cannot write {}", self.0.display())
    }

    fn stage<'a>(&self, bytes: &'a [u8]) -> Result<Staged<'a>> {
        if self.is_standard() {
            return Ok(Staged::Stream(Box::new(io::stdout()), bytes));
        } else if self.is_stream() {
            return Ok(Staged::Stream(Box::new(fs::File::options().write(true).open(&self.0)?), bytes));
        }
        // A link stays, and what it leads to is replaced.
        let path = self.0.canonicalize().or_else(|_| std::path::absolute(&self.0))?;
        ensure!(!path.is_dir() && !self.0.as_os_str().as_encoded_bytes().ends_with(b"/"), "that names a folder");
        let folder = path.parent().context("that names a folder")?;
        ensure!(folder.is_dir(), "there is no folder {}", folder.display());
        let permissions = match fs::metadata(&path) {
            Ok(old) if old.permissions().readonly() => bail!("the file is read-only"),
            Ok(_) => Some(fs::File::options().write(true).open(&path)?.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error.into()),
        };
        let file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder);
        let file = file.map_err(|error| io::Error::from(error.kind()));
        let file = file.with_context(|| format!("cannot make a file in {}", folder.display()))?;
        file.as_file().write_all(bytes)?;
        permissions.map(|permissions| file.as_file().set_permissions(permissions)).transpose()?;
        Ok(Staged::File(file, path))
    }

    pub fn write(&self, bytes: Vec<u8>) -> Result<()> {
        write_all(&[(self, bytes)])
    }
}

/// Replaces no file until every one has been written.
pub fn write_all(outputs: &[(&Output, Vec<u8>)]) -> Result<()> {
    let mut files = Vec::new();
    for (output, bytes) in outputs {
        match output.stage(bytes).with_context(|| output.failure())? {
            Staged::File(file, path) => files.push((output, file, path)),
            Staged::Stream(mut stream, bytes) => {
                stream.write_all(bytes).and_then(|()| stream.flush()).with_context(|| output.failure())?;
            }
        }
    }
    files.into_iter().try_for_each(|(output, file, path)| {
        file.persist(path).map(drop).map_err(|error| error.error).with_context(|| output.failure())
    })
}
