tickset_pytest(query .)
