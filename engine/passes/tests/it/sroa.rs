use expect_test::expect;

use crate::harness::{check, check_output};

#[test]
fn a_copied_struct_becomes_its_fields() {
    let ir = "
        define i32 @f(ptr %from) {
          %pair = alloca { i32, ptr }, align 8
          call void @llvm.memcpy.p0.p0.i64(ptr align 8 %pair, ptr align 8 %from, i64 16, i1 false)
          %second = getelementptr { i32, ptr }, ptr %pair, i32 0, i32 1
          %to = load ptr, ptr %second
          %first = load i32, ptr %pair
          store i32 %first, ptr %to
          ret i32 %first
        }";
    check_output(
        "sroa",
        ir,
        expect![[r#"
        Split %pair: It is only accessed at constant offsets, so each part that is read can be a variable of its own. There are 2.
        Promote %pair.sroa.0 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        Promote %pair.sroa.8 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        define i32 @f(ptr %from) {
        0:
          %1 = load i32, ptr %from, align 8
          %2 = getelementptr inbounds i8, ptr %from, i64 8
          %3 = load ptr, ptr %2, align 8
          store i32 %1, ptr %3, align 4
          ret i32 %1
        }
    "#]],
    );
}

#[test]
fn a_wide_integer_is_pieced_together_and_a_fill_gives_its_bytes() {
    let ir = "
        define i64 @f(i16 %low, float %high) {
          %both = alloca i64
          call void @llvm.memset.p0.i64(ptr %both, i8 1, i64 8, i1 false)
          store i16 %low, ptr %both
          %upper = getelementptr i8, ptr %both, i64 4
          store float %high, ptr %upper
          %all = load i64, ptr %both
          ret i64 %all
        }";
    check_output(
        "sroa",
        ir,
        expect![[r#"
        Split %both: It is only accessed at constant offsets, so each part that is read can be a variable of its own. There are 3.
        Promote %both.sroa.0 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        Promote %both.sroa.2 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        Promote %both.sroa.4 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        define i64 @f(i16 %low, float %high) {
        0:
          %1 = bitcast float %high to i32
          %5 = zext i16 %low to i64
          %6 = zext i16 257 to i64
          %7 = shl i64 %6, 16
          %8 = or i64 %5, %7
          %9 = zext i32 %1 to i64
          %10 = shl i64 %9, 32
          %11 = or i64 %8, %10
          ret i64 %11
        }
    "#]],
    );
}

#[test]
fn a_whole_aggregate_is_moved_by_its_elements() {
    let ir = "
        define i8 @f({ i32, [2 x i8] } %value) {
          %slot = alloca { i32, [2 x i8] }
          store { i32, [2 x i8] } %value, ptr %slot
          %last = getelementptr i8, ptr %slot, i64 5
          %byte = load i8, ptr %last
          ret i8 %byte
        }";
    check(
        "sroa",
        ir,
        expect![[r#"
        Split a store into its elements: It moves a whole aggregate, which would keep the parts of %slot together.
        Split %slot: It is only accessed at constant offsets, so each part that is read can be a variable of its own. There are 1.
        Promote %slot.sroa.5 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
    "#]],
    );
}

#[test]
fn each_reason_to_stay_in_memory_is_given() {
    let ir = "
        define void @f(i64 %i) {
          %passed = alloca [2 x i32]
          %indexed = alloca [2 x i32]
          %shared = alloca [2 x i32]
          %sized = alloca i32, i64 %i
          call void @g(ptr %passed)
          %cell = getelementptr i32, ptr %indexed, i64 %i
          store i32 0, ptr %cell
          store volatile i32 0, ptr %shared
          store i8 0, ptr %sized
          ret void
        }
        declare void @g(ptr)";
    check(
        "sroa",
        ir,
        expect![[r#"
        ⊘ %passed stays in memory: Its address is used by a call, which may touch any part of it.
        ⊘ %indexed stays in memory: It is not known which of its bytes %cell picks.
        ⊘ %shared stays in memory: It is accessed as volatile or atomic by a store.
        ⊘ %sized stays in memory: Its size is not a constant.
    "#]],
    );
}

#[test]
fn a_load_through_a_choice_of_addresses_is_made_from_each_if_that_is_safe() {
    let ir = "
        define i32 @max(ptr %p, i32 %x) {
          %slot = alloca i32
          store i32 %x, ptr %slot
          %y = load i32, ptr %p
          %less = icmp slt i32 %x, %y
          %larger = select i1 %less, ptr %p, ptr %slot
          %r = load i32, ptr %larger
          ret i32 %r
        }
        define i32 @unchecked(ptr %p, i1 %c) {
          %slot = alloca i32
          store i32 7, ptr %slot
          %either = select i1 %c, ptr %p, ptr %slot
          %r = load i32, ptr %either
          ret i32 %r
        }
        define i32 @joined(ptr %p, i1 %c) {
        entry:
          %slot = alloca i32
          store i32 7, ptr %slot
          br i1 %c, label %given, label %join
        given:
          br label %join
        join:
          %either = phi ptr [ %p, %given ], [ %slot, %entry ]
          %r = load i32, ptr %either
          ret i32 %r
        }";
    check(
        "sroa",
        ir,
        expect![[r#"
        Load each candidate of %r: %larger may pick an address in %slot. Every candidate is safe to read, so it can pick between the values instead.
        Split %slot: It is only accessed at constant offsets, so each part that is read can be a variable of its own. There are 1.
        Promote %slot.sroa.0 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
        ⊘ %slot stays in memory: Its address is used by %either, which may touch any part of it.
        Load each candidate of %r: %either may pick an address in %slot. Every candidate is safe to read, so it can pick between the values instead.
        Split %slot: It is only accessed at constant offsets, so each part that is read can be a variable of its own. There are 1.
        Promote %slot.sroa.0 to a register: It is only loaded and stored whole, so each load can use the value last stored, through a phi where paths meet.
    "#]],
    );
}
