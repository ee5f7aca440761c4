//! Clears and removes the working directories of programs.

use std::fs;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// Ensures that `directory` exists and is writable and empty, regardless of what a program did to
/// it.
pub fn clear_directory(directory: &Path) -> io::Result<()> {
    if !directory.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()) {
        let _ = fs::remove_file(directory);
        return fs::create_dir(directory);
    }
    let reset_permissions =
        |directory: &Path| fs::set_permissions(directory, fs::Permissions::from_mode(0o700));
    reset_permissions(directory)?;
    // Nesting may exceed `PATH_MAX` or the stack size, so subdirectories are moved to the top
    // level.
    let mut pending = remove_files(directory)?;
    while let Some(parent) = pending.pop() {
        reset_permissions(&parent)?;
        for child in remove_files(&parent)? {
            let new_path = directory.join(fastrand::u128(..).to_string());
            reset_permissions(&child).and_then(|()| fs::rename(child, &new_path))?;
            pending.push(new_path);
        }
        fs::remove_dir(parent)?;
    }
    Ok(())
}

/// Removes every non-directory entry of `directory`, and returns its subdirectories.
fn remove_files(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut directories = Vec::new();
    for entry in fs::read_dir(directory)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            directories.push(entry.path())
        } else {
            fs::remove_file(entry.path())?
        }
    }
    Ok(directories)
}

/// Removes a `directory` that an interrupted judge's threads may still be writing to. It is renamed
/// first, so that no file can be created under its old path.
pub(super) fn remove_directory_in_use(directory: &Path) {
    let renamed_path = directory.with_added_extension("removed");
    if fs::rename(directory, &renamed_path).is_ok() {
        // A system call in progress during the rename may still add or remove a file, so retry.
        for _ in 0..5 {
            if clear_directory(&renamed_path).and_then(|()| fs::remove_dir(&renamed_path)).is_ok() {
                break;
            }
        }
    }
}
