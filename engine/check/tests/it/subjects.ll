; Small functions to plant miscompiles in, and a @main that uses them.

define i32 @mean(ptr %values, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %slot = getelementptr inbounds i32, ptr %values, i32 %i
  %value = load i32, ptr %slot
  %sum.next = add i32 %sum, %value
  %i.next = add nsw i32 %i, 1
  br label %test
done:
  %any = icmp sgt i32 %n, 0
  br i1 %any, label %divide, label %out
divide:
  %quotient = sdiv i32 %sum, %n
  br label %out
out:
  %mean = phi i32 [ -1, %done ], [ %quotient, %divide ]
  ret i32 %mean
}

define i32 @gcd(i32 %a, i32 %b) {
entry:
  br label %test
test:
  %x = phi i32 [ %a, %entry ], [ %y, %step ]
  %y = phi i32 [ %b, %entry ], [ %rest, %step ]
  %over = icmp eq i32 %y, 0
  br i1 %over, label %done, label %step
step:
  %rest = urem i32 %x, %y
  br label %test
done:
  ret i32 %x
}

define void @scatter(ptr %out, i32 %seed) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ]
  %state = phi i32 [ %seed, %entry ], [ %state.next, %loop ]
  %state.next = mul i32 %state, 1103515245
  %slot = getelementptr inbounds i32, ptr %out, i64 %i
  store i32 %state.next, ptr %slot
  %i.next = add i64 %i, 1
  %more = icmp ne i64 %i.next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @main() {
  %values = alloca [6 x i32]
  call void @scatter(ptr %values, i32 7)
  %some = call i32 @mean(ptr %values, i32 6)
  %none = call i32 @mean(ptr %values, i32 0)
  %common = call i32 @gcd(i32 84, i32 36)
  call i32 (ptr, ...) @printf(ptr @format, i32 %some, i32 %none, i32 %common)
  ret i32 0
}
