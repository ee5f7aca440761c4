//! Typed indices into a problem's lists, so that a test index cannot be used as a group index.

use serde::Serialize;

macro_rules! define_index {
    ($(#[$documentation:meta])* $name:ident) => {
        $(#[$documentation])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(u32);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                // The limits on tests and groups are far below `u32::MAX`.
                Self(index as u32)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.0 as usize
            }
        }
    };
}

define_index! {
    /// An index into `Problem::tests`. A smaller one is judged earlier.
    TestId
}

define_index! {
    /// An index into `Problem::groups`.
    GroupId
}

/// The root of the group tree. Its score is the solution's score.
pub const ROOT: GroupId = GroupId(0);
