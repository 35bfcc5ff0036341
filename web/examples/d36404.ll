; passes: d36404/into-headers
; against: d36404/never-into-headers
; for (i = from; i < 8; i++) { if (i < 4 && items[i] > 2) continue; sum += items[i] * items[i]; }
; On the "continue" path i < 4, so the latch test is known to be true there. Callers pass 0 <= from <= 7.
define i32 @skip_prefix(ptr %items, i32 %from) {
entry:
  br label %header

header:
  %i = phi i32 [ %from, %entry ], [ %i.next, %latch ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %latch ]
  %slot = getelementptr inbounds i32, ptr %items, i32 %i
  %item = load i32, ptr %slot, align 4
  %in.prefix = icmp ult i32 %i, 4
  %big = icmp sgt i32 %item, 2
  %ignore = and i1 %in.prefix, %big
  br i1 %ignore, label %latch, label %work

work:
  %square = mul i32 %item, %item
  %sum.work = add i32 %sum, %square
  br label %latch

latch:
  %sum.next = phi i32 [ %sum, %header ], [ %sum.work, %work ]
  %i.next = add nuw nsw i32 %i, 1
  %more = icmp ult i32 %i, 7
  br i1 %more, label %header, label %exit, !llvm.loop !0

exit:
  ret i32 %sum.next
}

@data = global [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %r0 = call i32 @skip_prefix(ptr @data, i32 0)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0)
  %r1 = call i32 @skip_prefix(ptr @data, i32 1)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1)
  %r2 = call i32 @skip_prefix(ptr @data, i32 5)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r2)
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
