; passes: d95789/split-backedge
; against: d95789/skip-backedges
; target: hexagon
; A rotated one-block loop that runs 12 times. %left starts from a non-zero constant and has one user.
define i32 @countdown(i32 %start) {
entry:
  br label %loop

loop:
  %left = phi i32 [ 12, %entry ], [ %left.next, %loop ]
  %acc = phi i32 [ %start, %entry ], [ %acc.next, %loop ]
  %tripled = mul i32 %acc, 3
  %acc.next = xor i32 %tripled, %start
  %left.next = add nsw i32 %left, -1
  %more = icmp ne i32 %left.next, 0
  br i1 %more, label %loop, label %exit, !llvm.loop !0

exit:
  ret i32 %acc.next
}

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %a = call i32 @countdown(i32 1)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %a)
  %b = call i32 @countdown(i32 7)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %b)
  %c = call i32 @countdown(i32 -20)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %c)
  ret i32 0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.unroll.disable"}
