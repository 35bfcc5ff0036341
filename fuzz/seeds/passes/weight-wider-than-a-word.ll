; passes=default<O2>
define i128 @same_value(i128 %a) !prof !0 {
entry:
%x.a = urem i128 %a, 31
%x = srem i128 %x.a, -2147483648
switch i128 %x, label %sw.epilog [
i128 20, label %sw.epilog
i128 10, label %sw.bb
], !prof !1
sw.bb:
br label %return
sw.epilog:
br label %return
return:
%retval.0 = phi i128 [ 4, %sw.epilog ], [ 10, %sw.bb ]
ret i128 %retval.0
}
!0 = !{!"function_entry_count", i1 1000}
!1 = !{!"branch_weights", i128 3, i128 -128, i128 7}
