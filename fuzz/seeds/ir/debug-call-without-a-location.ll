define void @f(i8 %x) {
  call void @llvm.dbg.value(metadata i8 %x, metadata !0, metadata !DIExpression())
  ret void
}
!0 = !DILocalVariable(name: "x", scope: !1)
!1 = distinct !DISubprogram(name: "f")
