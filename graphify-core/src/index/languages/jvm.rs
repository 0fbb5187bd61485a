//! What Java and Kotlin share.

use crate::index::facts::Ecosystem;
use crate::index::language::{GenericBase, ItemType, Returns};
use crate::index::layout::Layout;
use crate::index::reader::Reader;
use crate::index::symbol::Symbol;
use crate::index::syntax::Node;

/// Reads an import whose first child is its path. It brings in `name`, or else every member.
pub fn import(reader: &mut Reader<'_>, node: Node<'_>, name: Option<Node<'_>>) {
    let path = node.first().text();
    let target = reader.absolute(path.split('.'));
    let package: Vec<_> = path
        .split('.')
        .take_while(|segment| !segment.starts_with(char::is_uppercase))
        .collect();
    reader.import(target, &package.join("."), node);
    match name {
        Some(name) => reader.alias(name.text(), target),
        None => reader.wildcard(target),
    }
}

/// Whether a package is the platform's, or of a group that a `pom.xml` depends on.
pub fn is_dependency(layout: &Layout, package: &str) -> bool {
    // A group and its packages agree only on the organization, as in `com.google`.
    let organization = |name: &str| {
        name.split(['.', ':'])
            .take(2)
            .map(Symbol::of)
            .collect::<Vec<_>>()
    };
    let root = package.split('.').next();
    if matches!(root, Some("java" | "javax" | "jdk" | "kotlin" | "android")) {
        return true;
    }
    let wanted = organization(package);
    layout
        .dependencies(Ecosystem::Maven)
        .any(|declared| organization(declared) == wanted)
}

const SPRING_DATA: &str = "org/springframework/data/";
const MYBATIS_PLUS: &str = "com/baomidou/mybatisplus/";

/// What MyBatis-Plus gives to a service.
const SERVICE: &[(Returns, &str)] = &[
    (Returns::Item, "getById getOne"),
    (Returns::MaybeItem, "getOptById getOneOpt"),
    (Returns::Items, "list listByIds listByMap"),
    (Returns::Generic("IPage"), "page"),
    (Returns::Generic("ChainQuery"), "query lambdaQuery ktQuery"),
];

/// The repositories of Spring Data, and the mappers and services of MyBatis-Plus.
pub const BASES: &[GenericBase] = &[
    GenericBase {
        types: "CrudRepository ListCrudRepository PagingAndSortingRepository \
            ListPagingAndSortingRepository JpaRepository JpaSpecificationExecutor MongoRepository \
            ElasticsearchRepository Neo4jRepository CassandraRepository CoroutineCrudRepository \
            QuerydslPredicateExecutor",
        home: SPRING_DATA,
        item: ItemType::Argument(0),
        members: &[
            (
                Returns::Item,
                "save saveAndFlush insert getOne getById getReferenceById findByIdOrNull",
            ),
            (Returns::MaybeItem, "findById findOne"),
            // `findAll` gives a list or a page, and a page can be read as a list.
            (
                Returns::Generic("Page"),
                "findAll findAllById saveAll saveAllAndFlush",
            ),
        ],
    },
    GenericBase {
        types: "Page Slice",
        home: SPRING_DATA,
        item: ItemType::Argument(0),
        members: &[(Returns::Items, "getContent content")],
    },
    GenericBase {
        types: "BaseMapper MPJBaseMapper",
        home: MYBATIS_PLUS,
        item: ItemType::Argument(0),
        members: &[
            (Returns::Item, "selectById selectOne"),
            (
                Returns::Items,
                "selectList selectBatchIds selectByIds selectByMap",
            ),
            (Returns::Generic("IPage"), "selectPage"),
        ],
    },
    GenericBase {
        types: "IService",
        home: MYBATIS_PLUS,
        item: ItemType::Argument(0),
        members: SERVICE,
    },
    GenericBase {
        types: "ServiceImpl",
        home: MYBATIS_PLUS,
        item: ItemType::Argument(1),
        members: SERVICE,
    },
    GenericBase {
        types: "ServiceImpl",
        home: MYBATIS_PLUS,
        item: ItemType::Argument(1),
        members: &[(Returns::Argument(0), "baseMapper getBaseMapper")],
    },
    GenericBase {
        types: "IPage Page",
        home: MYBATIS_PLUS,
        item: ItemType::Argument(0),
        members: &[(Returns::Items, "getRecords records")],
    },
    GenericBase {
        types: "ChainQuery",
        home: MYBATIS_PLUS,
        item: ItemType::Argument(0),
        members: &[
            (
                Returns::Receiver,
                "select eq ne gt ge lt le between notBetween like notLike likeLeft likeRight in \
                 notIn isNull isNotNull and or orderBy orderByAsc orderByDesc groupBy apply last",
            ),
            (Returns::Item, "one"),
            (Returns::MaybeItem, "oneOpt"),
            (Returns::Items, "list"),
            (Returns::Generic("IPage"), "page"),
        ],
    },
];
