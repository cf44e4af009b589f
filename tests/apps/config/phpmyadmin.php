<?php
$cfg['blowfish_secret'] = str_repeat('loopback', 4);
$cfg['Servers'][1] = ['auth_type' => 'cookie', 'host' => 'localhost'];
$cfg['VersionCheck'] = false;
$cfg['SendErrorReports'] = 'never';
