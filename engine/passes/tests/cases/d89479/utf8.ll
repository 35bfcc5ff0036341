; The five situations of the review again, on the length of a UTF-8 sequence: the count of a byte's leading ones.
define i64 @in_loop(ptr %text, i64 %end) {
entry:
  br label %next
next:
  %at = phi i64 [ 0, %entry ], [ %after, %step ]
  %address = getelementptr i8, ptr %text, i64 %at
  %byte = load i8, ptr %address
  %long = icmp slt i8 %byte, 0
  br i1 %long, label %count, label %step
count:
  %flipped = xor i8 %byte, -1
  %ones = call i8 @llvm.ctlz.i8(i8 %flipped, i1 false)
  %wide = zext i8 %ones to i64
  br label %step
step:
  %length = phi i64 [ %wide, %count ], [ 1, %next ]
  %after = add i64 %at, %length
  %done = icmp uge i64 %after, %end
  br i1 %done, label %exit, label %next
exit:
  ret i64 %after
}

define i64 @no_loop(i8 %byte) {
entry:
  %long = icmp slt i8 %byte, 0
  br i1 %long, label %count, label %step
count:
  %flipped = xor i8 %byte, -1
  %ones = call i8 @llvm.ctlz.i8(i8 %flipped, i1 false)
  %wide = zext i8 %ones to i64
  br label %step
step:
  %length = phi i64 [ %wide, %count ], [ 1, %entry ]
  ret i64 %length
}

define i64 @rare_branch(ptr %text, i64 %end) {
entry:
  br label %next
next:
  %at = phi i64 [ 0, %entry ], [ %after, %step ]
  %address = getelementptr i8, ptr %text, i64 %at
  %byte = load i8, ptr %address
  %long = icmp slt i8 %byte, 0
  br i1 %long, label %count, label %step, !prof !0
count:
  %flipped = xor i8 %byte, -1
  %ones = call i8 @llvm.ctlz.i8(i8 %flipped, i1 false)
  %wide = zext i8 %ones to i64
  br label %step
step:
  %length = phi i64 [ %wide, %count ], [ 1, %next ]
  %after = add i64 %at, %length
  %done = icmp uge i64 %after, %end
  br i1 %done, label %exit, label %next
exit:
  ret i64 %after
}

define i64 @behind_triangle(ptr %text, i64 %end, ptr %line) {
entry:
  br label %next
next:
  %at = phi i64 [ 0, %entry ], [ %after, %step ]
  %address = getelementptr i8, ptr %text, i64 %at
  %byte = load i8, ptr %address
  %breaks = icmp eq i8 %byte, 10
  br i1 %breaks, label %note, label %measure
note:
  store i64 %at, ptr %line
  br label %measure
measure:
  %long = icmp slt i8 %byte, 0
  br i1 %long, label %count, label %step
count:
  %flipped = xor i8 %byte, -1
  %ones = call i8 @llvm.ctlz.i8(i8 %flipped, i1 false)
  %wide = zext i8 %ones to i64
  br label %step
step:
  %length = phi i64 [ %wide, %count ], [ 1, %measure ]
  %after = add i64 %at, %length
  %done = icmp uge i64 %after, %end
  br i1 %done, label %exit, label %next
exit:
  ret i64 %after
}

define i64 @after_loop(ptr %text) {
entry:
  br label %skip
skip:
  %address = phi ptr [ %text, %entry ], [ %onward, %skip ]
  %byte = load i8, ptr %address
  %onward = getelementptr i8, ptr %address, i64 1
  %blank = icmp eq i8 %byte, 32
  br i1 %blank, label %skip, label %measure
measure:
  %long = icmp slt i8 %byte, 0
  br i1 %long, label %count, label %step
count:
  %flipped = xor i8 %byte, -1
  %ones = call i8 @llvm.ctlz.i8(i8 %flipped, i1 false)
  %wide = zext i8 %ones to i64
  br label %step
step:
  %length = phi i64 [ %wide, %count ], [ 1, %measure ]
  ret i64 %length
}

declare i8 @llvm.ctlz.i8(i8, i1)

!0 = !{!"branch_weights", i32 1, i32 500}
