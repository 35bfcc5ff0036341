//! The names of the C library functions whose calls an optimiser may fold, rewrite or drop.

/// Each also stands for its `float` and `long double` forms.
const MATH: &str = "acos acosh asin asinh atan atan2 atanh cabs cbrt ceil copysign cos cosh cospi erf exp exp10 exp2 \
    expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp llrint llround log log10 log1p log2 logb lrint \
    lround modf nan nearbyint nextafter nexttoward pow remainder remquo rint round roundeven scalbln scalbn sin sincos \
    sinh sinpi sqrt tan tanh tgamma trunc";

const OTHERS: &str = "abs aligned_alloc atoi atol atoll bcmp bcopy bzero calloc ffs ffsl ffsll fls fprintf fputc fputs \
    free fwrite isascii isdigit labs llabs malloc memalign memccpy memchr memcmp memcpy memmove mempcpy memrchr memset \
    memset_pattern16 printf putchar puts realloc snprintf sprintf stpcpy stpncpy strcat strchr strcmp strcpy strcspn \
    strdup strlcat strlcpy strlen strncat strncmp strncpy strndup strnlen strpbrk strrchr strspn strstr strtol strtoll \
    strtoul strtoull toascii valloc vsnprintf vsprintf wcslen wcsnlen";

/// Whether `name` is such a function, or a form of one like `__memcpy_chk` or `__exp_finite`.
pub(crate) fn is_standard(name: &str) -> bool {
    let name = name.trim_start_matches("__").trim_end_matches("_chk").trim_end_matches("_finite");
    MATH.split(' ').any(|stem| matches!(name.strip_prefix(stem), Some("" | "f" | "l")))
        || OTHERS.split(' ').any(|other| other == name)
}
