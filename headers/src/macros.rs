//! Declaration macros. In tests each also lists what it declared, for comparison with the C headers.

/// Structures that begin with `s_type` and `p_next`.
macro_rules! tagged_structures {
    ($(
        $name:ident($tag:ident, *$next:tt) $(: $($extends:ident),+)? { $($field:ident: $ty:ty,)* }
    )*) => {
        $(
            #[doc = concat!("`Vk", stringify!($name), "`")]
            #[repr(C)]
            #[derive(Clone, Copy, Debug)]
            pub struct $name<'a> {
                pub s_type: vk::StructureType,
                pub p_next: *$next c_void,
                $(pub $field: $ty,)*
                pub _marker: PhantomData<&'a ()>,
            }

            impl Default for $name<'_> {
                fn default() -> Self {
                    // SAFETY: every field is a number, a raw pointer, or an aggregate of those.
                    Self { s_type: $tag, ..unsafe { std::mem::zeroed() } }
                }
            }

            // SAFETY: the structure begins like `VkBaseInStructure`, and this is its type in the registry.
            unsafe impl vk::TaggedStructure for $name<'_> {
                const STRUCTURE_TYPE: vk::StructureType = $tag;
            }

            $($(
                // SAFETY: the registry lists this structure in `structextends`.
                unsafe impl vk::$extends for $name<'_> {}
            )+)?
        )*

        #[cfg(test)]
        pub(crate) const TAGGED_LAYOUTS: &[crate::layout_test::Layout] =
            &[$(layout!($name, s_type, p_next $(, $field)*)),*];
    };
}

/// Structures without a type tag.
macro_rules! plain_structures {
    ($($name:ident $(<$life:lifetime>)? { $($field:ident: $ty:ty,)* })*) => {
        $(
            #[doc = concat!("`Vk", stringify!($name), "`")]
            #[repr(C)]
            #[derive(Clone, Copy, Debug, Default)]
            pub struct $name $(<$life>)? { $(pub $field: $ty,)* }
        )*

        #[cfg(test)]
        pub(crate) const PLAIN_LAYOUTS: &[crate::layout_test::Layout] = &[$(layout!($name $(, $field)*)),*];
    };
}

macro_rules! unions {
    ($($name:ident<$life:lifetime> { $($field:ident: $ty:ty,)* })*) => {
        $(
            #[doc = concat!("`Vk", stringify!($name), "`")]
            #[repr(C)]
            #[derive(Clone, Copy)]
            pub union $name<$life> { $(pub $field: $ty,)* }

            impl Default for $name<'_> {
                fn default() -> Self {
                    // SAFETY: every member is a number, a raw pointer, or an aggregate of those.
                    unsafe { std::mem::zeroed() }
                }
            }

            impl std::fmt::Debug for $name<'_> {
                fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                    f.write_str(stringify!($name))
                }
            }
        )*

        #[cfg(test)]
        pub(crate) const UNION_LAYOUTS: &[crate::layout_test::Layout] = &[$(layout!($name $(, $field)*)),*];
    };
}

/// New values of ash's types.
macro_rules! constants {
    ($($ty:ty { $($name:ident = $value:expr,)* })*) => {
        $($(pub const $name: $ty = <$ty>::from_raw($value);)*)*

        #[cfg(test)]
        pub(crate) const VALUES: &[(&str, u64)] = &[$($((stringify!($name), $name.as_raw() as u64),)*)*];
    };
}

/// The values of a new type, as associated constants. The C name of each is `VK_{prefix}_{name}{suffix}`.
macro_rules! values {
    ($ty:ident, $prefix:literal, $suffix:literal { $($name:ident = $value:expr,)* }) => {
        impl $ty {
            $(pub const $name: Self = Self($value);)*

            #[cfg(test)]
            pub(crate) const VALUES: &[(&str, u64)] =
                &[$((concat!($prefix, "_", stringify!($name), $suffix), Self::$name.0 as u64),)*];
        }
    };
}

#[cfg(test)]
macro_rules! layout {
    ($name:ident $(, $field:ident)*) => {
        crate::layout_test::Layout {
            name: stringify!($name),
            size: size_of::<$name>(),
            align: align_of::<$name>(),
            fields: &[$((stringify!($field), std::mem::offset_of!($name, $field))),*],
        }
    };
}
