; passes: d17442/split
; against: d17442/unified
; The inner loop runs 3 times and reads taps[k]. Once it is unrolled, the three loads no longer depend on any loop.
define i32 @filter(ptr %taps, i32 %n) {
entry:
  br label %outer

outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %outer.latch ]
  %total = phi i32 [ 1, %entry ], [ %acc.next, %outer.latch ]
  br label %inner

inner:
  %k = phi i64 [ 0, %outer ], [ %k.next, %inner ]
  %acc = phi i32 [ %total, %outer ], [ %acc.next, %inner ]
  %slot = getelementptr inbounds i32, ptr %taps, i64 %k
  %tap = load i32, ptr %slot, align 4
  %scaled = mul i32 %acc, %tap
  %acc.next = xor i32 %scaled, %i
  %k.next = add nuw nsw i64 %k, 1
  %more.taps = icmp ult i64 %k.next, 3
  br i1 %more.taps, label %inner, label %outer.latch

outer.latch:
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %outer, label %exit

exit:
  ret i32 %acc.next
}

@data = global [8 x i32] [i32 3, i32 1, i32 4, i32 1, i32 5, i32 9, i32 2, i32 6]

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %r0 = call i32 @filter(ptr @data, i32 1)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0)
  %r1 = call i32 @filter(ptr @data, i32 2)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1)
  %r2 = call i32 @filter(ptr @data, i32 5)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r2)
  ret i32 0
}
