; The header picks a side by a flag that each side sets for the other. Threading across it leaves two entries.
declare i1 @say(i32)

define void @alternate(i1 %first) {
entry:
  br label %pick
pick:
  %left.turn = phi i1 [ %first, %entry ], [ false, %left ], [ true, %right ]
  br i1 %left.turn, label %left, label %right
left:
  %a = call i1 @say(i32 100)
  br i1 %a, label %pick, label %done
right:
  %b = call i1 @say(i32 200)
  br i1 %b, label %pick, label %done
done:
  ret void
}
