; passes: d89479/cost-regressed
; against: d89479/expensive-unless-native
; target: x86_64 x86-64
; Most items are small and count as 1. Only a large item needs the three instructions in %wide.
define i32 @encoded_size(ptr %items, i32 %n) {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %join ]
  %total = phi i32 [ 0, %entry ], [ %total.next, %join ]
  %slot = getelementptr inbounds i32, ptr %items, i32 %i
  %item = load i32, ptr %slot, align 4
  %small = icmp ult i32 %item, 128
  br i1 %small, label %join, label %wide

wide:
  %zeros = call i32 @llvm.ctlz.i32(i32 %item, i1 false)
  %bits = sub i32 39, %zeros
  %bytes = lshr i32 %bits, 3
  br label %join

join:
  %size = phi i32 [ 1, %loop ], [ %bytes, %wide ]
  %total.next = add i32 %total, %size
  %i.next = add nsw i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit

exit:
  ret i32 %total.next
}

declare i32 @llvm.ctlz.i32(i32, i1)

@data = global [8 x i32] [i32 3, i32 100, i32 70000, i32 0, i32 127, i32 300, i32 -1, i32 6]

@fmt = private constant [4 x i8] c"%d\0A\00"
declare i32 @printf(ptr, ...)

define i32 @main() {
entry:
  %r0 = call i32 @encoded_size(ptr @data, i32 1)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0)
  %r1 = call i32 @encoded_size(ptr @data, i32 3)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1)
  %r2 = call i32 @encoded_size(ptr @data, i32 8)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r2)
  ret i32 0
}
