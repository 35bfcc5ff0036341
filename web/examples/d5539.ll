; passes: d5539/leave-behind
; against: d5539/keep
; *%gain is loaded before the loop and again in the header; the store may overwrite it.
; The header load is redundant on the entry edge only, so load PRE wants a copy on the back edge, which is critical.
define i32 @scale(ptr %items, ptr %gain, i32 %n) {
entry:
  %first = load i32, ptr %gain, align 4
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %loop ]
  %sum = phi i32 [ %first, %entry ], [ %sum.next, %loop ]
  %factor = load i32, ptr %gain, align 4
  %slot = getelementptr inbounds i32, ptr %items, i32 %i
  %item = load i32, ptr %slot, align 4
  %scaled = mul i32 %item, %factor
  store i32 %scaled, ptr %slot, align 4
  %sum.next = add i32 %sum, %scaled
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit, !llvm.loop !0

exit:
  ret i32 %sum.next
}

@data = global [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]
@data_gain = global [8 x i32] [i32 2, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0]

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %r0 = call i32 @scale(ptr @data, ptr @data_gain, i32 1)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0)
  %r1 = call i32 @scale(ptr @data, ptr @data_gain, i32 8)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1)
  %r2 = call i32 @scale(ptr @data, ptr @data, i32 4)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r2)
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.enable", i1 true}
