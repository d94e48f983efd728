"""Pictures that hide, and others that stand in their place."""

from tests.annotate.fields.pages import json_ld, teasers
from tests.annotate.fields.traps.lamp import NAME, PHOTO, trap


def picture(photo, **more):
    return trap(photo=photo, **more)


PICTURES = {
    "commas in a srcset": picture(
        '<img srcset="/c/w_300,h_300/lamp.jpg 300w,/c/w_900,h_900/lamp.jpg 900w">',
        image="https://shop.example/c/w_900,h_900/lamp.jpg",
    ),
    "densities": picture('<img src="/i/small.jpg" srcset="/i/small.jpg, /i/lamp.jpg 2x">'),
    "an unknown lazy attribute": picture('<img src="/i/dot.gif" data-img-url="/i/lamp.jpg" alt="">'),
    "a blurred preview": picture('<img class="lazy" src="/i/blur.jpg" data-original="/i/lamp.jpg">'),
    "only in noscript": picture('<div class="photo"></div><noscript><img src="/i/lamp.jpg"></noscript>'),
    "amp": picture('<amp-img src="/i/lamp.jpg" width="600" height="600"></amp-img>'),
    "a lazy background": picture('<div class="product-image" data-bg="/i/lamp.jpg"></div>'),
    "white space in the address": picture('<img src="\n /i/lamp.jpg ">'),
    "backslashes": picture('<img src="\\i\\lamp.jpg">'),
    "a banner first": trap(before='<a href="/sale"><img src="/i/summer.jpg" style="width:960px;height:400px"></a>'),
    "a badge first": picture(
        '<img src="/i/award.png" alt="Best buy" style="width:60px;height:60px"><img src="/i/lamp.jpg">'
    ),
    "a brand's logo first": picture(
        '<a href="/brands/acme"><img src="/b/acme.jpg" alt="Acme"></a><img src="/i/lamp.jpg">'
    ),
    "a tracking pixel": picture(
        '<img src="https://t.example/p?id=1" width="1" height="1" style="width:1px;height:1px"><img src="/i/lamp.jpg">'
    ),
    "thumbnails first": picture(
        f'<ul><li><img src="/i/t1.jpg" alt="{NAME}"><li><img src="/i/t2.jpg" alt="{NAME}"></ul>{PHOTO}'
    ),
    "the shop's picture in open graph": trap(head='<meta property="og:image" content="/i/share.jpg">'),
    "a placeholder only": picture('<img src="/i/no-image.png">', image=None),
    "only teasers have pictures": picture("", after=teasers(), image=None),
    "only the logo": picture("", before='<a href="/"><img src="/i/head.png" alt="Lumen Yard"></a>', image=None),
    "a name that holds no-photo": picture(
        '<img src="/i/piano-photo.jpg">', image="https://shop.example/i/piano-photo.jpg"
    ),
    "og secure": picture("", head='<meta property="og:image:secure_url" content="https://shop.example/i/lamp.jpg">'),
    "twitter image": picture("", head='<meta name="twitter:image" content="https://shop.example/i/lamp.jpg">'),
    "image_src": picture("", head='<link rel="image_src" href="https://shop.example/i/lamp.jpg">'),
    "image objects": picture(
        "", head=json_ld(image=[{"@type": "ImageObject", "name": "Front", "contentUrl": "/i/lamp.jpg"}])
    ),
    "picture mobile": picture(
        '<picture><source media="(max-width:600px)" srcset="/i/m.jpg"><img src="/i/lamp.jpg"></picture>'
    ),
    "ampersand in url": picture(
        '<img src="/img?id=5&copy=1&reg=2">', image="https://shop.example/img?id=5&copy=1&reg=2"
    ),
}
