use graphify_core::Kind;

use crate::{check, edges, node};

#[test]
fn messages_reach_implementations_categories_and_protocols() {
    let graph = check(
        "
--- sum.c
int size(void) { return 0; }
--- Cache.h
NS_ASSUME_NONNULL_BEGIN
typedef NS_ENUM(NSInteger, Mode) { ModeDisk };
@protocol Cache
- (void)evict;
@end
@interface Cache : NSObject <Cache>
@property (nonatomic, weak) id<Cache> next;
/// Keeps an image.
- (void)store:(int)image forKey:(int)key API_AVAILABLE(ios(13));
+ (instancetype)shared;
@end
NS_ASSUME_NONNULL_END
--- Cache.m
#import \"Cache.h\"
@implementation Cache
+ (instancetype)shared { return [[self alloc] init]; }
- (int)size { return size(); } ==> sum.c::size
- (void)evict { [_next evict]; } ==> Cache.h::Cache.evict
- (void)store:(int)image forKey:(int)key { self.next = nil; }
- (void)store:(int)image {}
@end
--- App.m
#import \"Cache.h\"
@implementation NSString (Key)
- (int)key { return ModeDisk; }
@end
void run(NSString *name, NSArray<Cache *> *all) {
  [[Cache shared] store:1 forKey:[name key]]; ==> Cache.shared, Cache.m::Cache.store:forKey:, NSString.key
  [[[Cache alloc] init] size]; ==> Cache.size
  [all.firstObject store:1]; ==> Cache.store:
  [name size];
}
--- plot.m
function y = plot(x)
end
",
    );
    assert!(graph.problems().is_empty(), "{:?}", graph.problems());
    assert_eq!(&*node(&graph, "Cache.store:forKey:").doc, "Keeps an image.");
    assert_eq!(node(&graph, "Mode.ModeDisk").kind, Kind::Variant);
    assert_eq!(edges(&graph, "overrides"), ["Cache.evict > Cache.evict"]);
    assert_eq!(
        edges(&graph, "writes"),
        ["Cache.store:forKey: > Cache.next"]
    );
}

#[test]
fn a_category_of_a_librarys_class_serves_its_subclasses() {
    check(
        "
--- Extras.m
#import <UIKit/UIKit.h>
@implementation UIView (Extras)
- (void)fadeOut {}
@end
@implementation NSData (Extras)
- (void)trim {}
@end
@implementation NSString (Extras)
- (void)trim {}
- (void)shout {}
@end
void run(UIButton *button, NSMutableData *bytes) {
  [button fadeOut]; ==> UIView.fadeOut
  [[button superview] fadeOut]; ==> UIView.fadeOut
  [bytes trim]; ==> NSData.trim
  [button trim];
  [bytes shout];
}
",
    );
}

#[test]
fn a_method_is_found_by_its_class_and_selector() {
    let graph = check(
        "
--- Cache.m
@implementation Cache
- (void)store:(id)value forKey:(id)key {}
@end
@implementation Disk
- (void)store:(id)value forKey:(id)key {}
@end
",
    );
    for name in ["Disk.store:forKey:", "-[Disk store:forKey:]"] {
        let found = graph.find(name).unwrap();
        assert_eq!(&*graph[found].qualified_name, "Disk.store:forKey:");
    }
}
