<?php
// WP_HTTP_BLOCK_EXTERNAL lets WordPress call itself, which a server with one process can't answer.
add_filter('pre_http_request', fn() => new WP_Error('offline', 'This site makes no requests.'));
add_filter('pre_wp_mail', '__return_false');
add_filter('pre_option_show_avatars', '__return_zero');
add_filter('should_load_remote_block_patterns', '__return_false');
// These scripts fetch emoji from WordPress's own servers.
remove_action('wp_head', 'print_emoji_detection_script', 7);
add_action('admin_init', fn() => remove_action('admin_print_scripts', 'print_emoji_detection_script'));
