//! Gives a new file the owner, group and access list of the one that it replaces.

use std::fs::{File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use rustix::io::Errno;
use xattr::FileExt;

/// Linux keeps a file's access list in this extended attribute.
const ACCESS_LIST: &str = "system.posix_acl_access";

/// Fails if they cannot be copied, since someone would gain or lose the right to read the rows.
pub fn copy(path: &Path, old: &Metadata, new: &File) -> io::Result<()> {
    let ours = new.metadata()?;
    if (ours.uid(), ours.gid()) != (old.uid(), old.gid()) {
        fchown(new, Some(old.uid()), Some(old.gid())).map_err(|_| {
            io::Error::other(
                "a new file in its place could not have its owner and group; name another file",
            )
        })?;
    }
    // The new file may have inherited a list from its folder.
    let list = |found: io::Result<Option<Vec<u8>>>| match found {
        Err(error)
            if !cfg!(target_os = "linux")
                || Errno::from_io_error(&error) == Some(Errno::OPNOTSUPP) =>
        {
            Ok(None)
        }
        found => found,
    };
    match (list(xattr::get(path, ACCESS_LIST))?, list(new.get_xattr(ACCESS_LIST))?) {
        (Some(old), _) => new.set_xattr(ACCESS_LIST, &old)?,
        (None, Some(_)) => new.remove_xattr(ACCESS_LIST)?,
        (None, None) => {}
    }
    // Some other attributes, such as a security label, are only the system's to set.
    for name in xattr::list(path).into_iter().flatten() {
        _ = xattr::get(path, &name)
            .and_then(|value| new.set_xattr(&name, &value.unwrap_or_default()));
    }
    Ok(())
}
