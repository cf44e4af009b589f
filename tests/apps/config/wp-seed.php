<?php
define('WP_INSTALLING', true);
require __DIR__ . '/www/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

wp_install('Allotment', '{{.User}}', '{{.User}}@example.test', false, '', '{{.Password}}');
wp_set_current_user(1);

// The editor's tour shows once for each account, which would make a job depend on those before it.
update_user_meta(1, 'wp_persisted_preferences', ['core/edit-post' => ['welcomeGuide' => false], '_modified' => gmdate('c')]);

wp_insert_post(['post_title' => 'Leek soup', 'post_status' => 'publish', 'post_category' => [wp_create_category('Recipes')]]);
$archive = wp_create_category('Archive');
foreach (['Sowing beans', 'Pruning roses', 'Saving rainwater'] as $title) {
    $post = wp_insert_post(['post_title' => $title, 'post_status' => 'publish', 'post_content' => "Notes on $title."]);
}
foreach (['Old price list', 'Old opening hours'] as $title) {
    wp_insert_post(['post_title' => $title, 'post_status' => 'publish', 'post_category' => [$archive]]);
}
foreach (['Does a barrel freeze?', 'How large is the tank?'] as $text) {
    wp_insert_comment(['comment_post_ID' => $post, 'comment_author' => 'Visitor', 'comment_content' => $text, 'comment_approved' => 0]);
}
wp_insert_post([
    'post_title' => 'Frost warning',
    'post_content' => '<!-- wp:paragraph --><p>Cover the seedlings before dusk tonight.</p><!-- /wp:paragraph -->',
]);
wp_insert_post([
    'post_title' => 'Storm warning',
    'post_content' => '<!-- wp:paragraph --><p>Latch every pane of the greenhouse.</p><!-- /wp:paragraph -->',
]);
