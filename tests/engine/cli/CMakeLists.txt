tickset_pytest(replay "test_live.py;test_profile.py;test_replay.py")
tickset_pytest(gen test_gen.py)
tickset_pytest(bitmap test_bitmap.py)
