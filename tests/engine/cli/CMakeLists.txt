tickset_pytest(replay "test_live.py;test_profile.py;test_replay.py")
