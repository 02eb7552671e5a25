lapse_add_helper(soak_subject SOURCES subject.c LIBRARIES lapse_static)

lapse_add_test(soak SOURCES test_soak.c LIBRARIES lapse_store lapse_view_client
               RUNS SUBJECT=soak_subject)
