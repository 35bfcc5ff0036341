; passes: loop-simplify,lcssa
define i32 @cells(i32 %n) {
entry:
  br label %scan

scan:
  %row = phi i32 [ 0, %entry ], [ %row, %scan ], [ %row.next, %row.end ]
  %col = phi i32 [ 0, %entry ], [ %col.next, %scan ], [ 0, %row.end ]
  %col.next = add i32 %col, 1
  %in.row = icmp slt i32 %col.next, %row
  br i1 %in.row, label %scan, label %row.end

row.end:
  %row.next = add i32 %row, 1
  %more = icmp slt i32 %row.next, %n
  br i1 %more, label %scan, label %exit

exit:
  ret i32 %col.next
}
