; passes=lcssa,loop-rotate,loop-unroll<O3>
declare void @use(ptr)
define void @f(i1 %c) {
e:
  br label %l
l:
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  br i1 %c, label %l, label %x
x:
  call void @llvm.lifetime.end.p0(ptr noundef %a)
  ret void
}
